// The text that a compiler is given, and what the user is told when that text fails.
#include <jitrun/error.hpp>

#include "runtime/source/edits.h"
#include "runtime/source/host_code.h"
#include "runtime/source/source.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

constexpr const char* set_by_host =
    R"( [[deprecated("the host program uses it too, but never runs. If that would set it, pass it )"
    R"(as an argument instead, or make it __constant__")]])";

class Editor {
 public:
  explicit Editor(const Scan& scan) : scan_(scan) {
    for (const Scan::File& file : scan.files) edits_.emplace_back(file.text);
  }

  // Token by token, so that the directives among them stay.
  void blank(Tokens tokens) {
    for (const Token& token : tokens) {
      edits_[token.file].blank(begin(token), end(token));
      if (&token != tokens.data() && is_one_of(token.text, "for while do"))
        blank_pragmas_between(*(&token - 1), token);
    }
  }
  void replace(const Token& token, std::string text) {
    edits_[token.file].replace(begin(token), end(token), std::move(text));
  }
  void before(const Token& token, std::string text) {
    edits_[token.file].insert(begin(token), std::move(text));
  }
  void after(const Token& token, std::string text) {
    edits_[token.file].insert(end(token), std::move(text));
  }

  // NVRTC passes over a `#pragma unroll` that precedes no loop, but Clang refuses it.
  void blank_stray_unrolls(int file) {
    if (scan_.files[file].text.find("unroll") == std::string_view::npos) return;
    const std::vector<Token> tokens = tokenize(scan_.files[file].text, file);
    for (auto line = tokens.begin(); line != tokens.end();) {
      const auto next = std::ranges::find(line + 1, tokens.end(), true, &Token::starts_line);
      const bool is_unroll =
          next - line >= 3 && line[0] == "#" && line[1] == "pragma" && line[2] == "unroll";
      if (is_unroll && next != tokens.end() && !is_one_of(next->text, "for while do #") &&
          scan_.macros.find(next->text) == nullptr) {
        edits_[file].blank(begin(*line), end(next[-1]));
      }
      line = next;
    }
  }

  // NVRTC refuses `[] __device__ () {}`, though every lambda that it sees is on the device.
  void blank_annotations_of_lambdas() {
    const Tokens all = scan_.tokens;
    for (std::size_t first = 1; first < all.size(); ++first) {
      if (all[first - 1] != "]") continue;
      std::size_t last = first;
      while (last < all.size() && is_one_of(all[last].text, "__host__ __device__")) ++last;
      if (last < all.size() && is_one_of(all[last].text, "( { <"))
        blank(all.subspan(first, last - first));
    }
  }

  std::vector<SourceFile> finish() {
    std::vector<SourceFile> texts;
    texts.reserve(edits_.size());
    for (std::size_t k = 0; k < edits_.size(); ++k) {
      texts.push_back({scan_.files[k].path, edits_[k].apply()});
    }
    return texts;
  }

 private:
  std::size_t begin(const Token& t) const {
    return t.text.data() - scan_.files[t.file].text.data();
  }
  std::size_t end(const Token& t) const { return begin(t) + t.text.size(); }

  // Clang refuses a `#pragma unroll` that has lost its loop.
  void blank_pragmas_between(const Token& earlier, const Token& loop) {
    if (earlier.file != loop.file || end(earlier) > begin(loop)) return;
    const std::vector<Token> gap = tokenize(
        scan_.files[loop.file].text.substr(end(earlier), begin(loop) - end(earlier)), loop.file);
    bool in_pragma = false;
    for (std::size_t at = 0; at < gap.size(); ++at) {
      if (gap[at].starts_line) in_pragma = at + 1 < gap.size() && gap[at + 1] == "pragma";
      if (in_pragma) edits_[loop.file].blank(begin(gap[at]), end(gap[at]));
    }
  }

  const Scan& scan_;
  std::vector<Edits> edits_;
};

bool may_change(Tokens body, std::string_view name) {
  for (std::size_t at = 1; at + 2 < body.size(); ++at) {
    if (body[at] != name) continue;
    const bool compound = (body[at + 2] == "=" && body[at + 1].kind == Token::Kind::symbol &&
                           !body[at + 1].closes()) ||
                          (body[at + 1] == ">" && body[at + 2] == ">=");
    if (compound || is_one_of(body[at + 1].text, "= ++ --") ||
        is_one_of(body[at - 1].text, "++ -- &")) {
      return true;
    }
  }
  return false;
}

// Hides each parameter behind a local constant. Unlike a constant argument, that reaches into
// parallel loops and across to the GPU.
void compile_in(Editor& editor, const Declaration& function, const std::vector<Constant>& values) {
  std::string locals = " {";
  for (const auto& [name, literal] : values) {
    locals += fmt::format(" {0}::jitrun::detail::value_t<decltype({1})> {1} = {2};",
                          may_change(function.body, name) ? "" : "constexpr ", name, literal);
  }
  editor.after(function.body.front(), locals);
  editor.before(function.body.back(), "} ");
}

}  // namespace

PreparedSource Source::prepare(const std::vector<Entry>& entries, const Settings& settings,
                               const std::vector<Constant>& constants) const {
  const bool kernels = entries.empty() || entries[0].is_kernel;
  std::vector<std::string_view> roots;
  for (const Entry& entry : entries) {
    roots.push_back(entry.plain_name());
    for (const Token& word : tokenize(entry.template_arguments())) roots.push_back(word.text);
  }
  const Purpose purpose = !kernels                          ? Purpose::function
                          : settings.target == Target::cuda ? Purpose::gpu_kernels
                                                            : Purpose::cpu_kernels;
  HostCode host = find_host_code(scan_, outline_, roots, purpose);

  Editor editor(scan_);
  if (purpose == Purpose::cpu_kernels) {
    for (int file = 0; std::cmp_less(file, scan_.files.size()); ++file)
      editor.blank_stray_unrolls(file);
  }
  if (purpose == Purpose::gpu_kernels) editor.blank_annotations_of_lambdas();
  for (const Decorator& decorator : decorators_) editor.blank(decorator.tokens);
  for (const Declaration* declaration : host.declarations) editor.blank(declaration->tokens);
  // The compiler knows better than the scanner whether these are really used.
  for (const Token* variable : host.variables) editor.after(*variable, set_by_host);
  for (const Scan::Include* include : host.includes) {
    if (kernels && is_one_of(include->name, "cublas_v2.h cufft.h")) {  // Kernels use their types.
      editor.replace(include->directive, fmt::format("#include <cuda/host/{}>", include->name));
    } else {
      editor.blank({&include->directive, 1});
    }
  }

  if (kernels) {
    // NVRTC finds an in-memory header by the exact name in the directive.
    for (const Scan::Include& include : scan_.includes) {
      if (!include.file) continue;
      editor.replace(include.directive,
                     fmt::format("#include \"{}\"", scan_.files[*include.file].path));
    }
  }
  for (const Declaration& d : outline_) {
    if (d.kind != Declaration::Kind::function || d.body.empty() || d.is_kernel ||
        std::ranges::count(host.declarations, &d) > 0) {
      continue;
    }
    const bool is_entry =
        !entries.empty() && !d.parent &&
        d.qualified_name() == entries[0].name.substr(0, entries[0].name.find('<'));
    const bool decided = scan_.macros.mentions(
        d.specifiers, "__forceinline__ __noinline__ always_inline noinline requires");
    if (is_entry && !constants.empty()) compile_in(editor, d, constants);
    if (!is_entry && !decided && !d.specifiers.empty() &&
        settings.inlining != Inlining::automatic) {
      editor.before(d.specifiers[0], settings.inlining == Inlining::always
                                         ? "__attribute__((always_inline)) "
                                         : "__attribute__((noinline)) ");
    }
  }
  if (kernels && !constants.empty()) compile_in(editor, *entries[0].declaration, constants);
  std::vector<std::string_view> library_headers;
  for (const Scan::Include& include : scan_.includes) {
    if (!include.file) library_headers.push_back(include.name);
  }
  return {editor.finish(), std::move(library_headers), std::move(host.declarations),
          std::move(host.includes)};
}

void Source::reject(const Rejection& rejection, const PreparedSource& prepared) const {
  std::vector<Diagnostic> diagnostics = rejection.diagnostics;
  const auto is_blamed = [&](std::string_view name) {
    return std::ranges::any_of(rejection.diagnostics, [&](const Diagnostic& diagnostic) {
      return diagnostic.message.find(fmt::format("\"{}\"", name)) != std::string::npos ||
             diagnostic.message.find(fmt::format("'{}'", name)) != std::string::npos;
    });
  };
  const auto is_on_a_failed_line = [&](std::string_view name) {
    return std::ranges::any_of(rejection.diagnostics, [&](const Diagnostic& diagnostic) {
      return render(diagnostic, *files_).find(fmt::format("::{}", name)) != std::string::npos;
    });
  };
  for (const Declaration* declaration : prepared.host_declarations) {
    if (!is_blamed(declaration->name()) || declaration->names.empty()) continue;
    diagnostics.push_back(scan_.locate(
        *declaration->names[0], "this is host code, which is left out: kernels cannot use it",
        Severity::note));
  }
  for (const Scan::Include* include : prepared.host_includes) {
    if (!is_blamed(include->name) && !is_on_a_failed_line(include->name)) continue;
    diagnostics.push_back(scan_.locate(
        include->directive, "this is a host header, which is left out: kernels cannot use it",
        Severity::note));
  }
  throw_compile_error(diagnostics, *files_);
}

}  // namespace jitrun
