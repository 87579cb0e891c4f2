#include "frontend/source/prepare.h"

#include <llvm/ADT/STLExtras.h>

#include "frontend/source/edits.h"
#include "frontend/source/host_code.h"
#include "frontend/source/raw_tokens.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

constexpr const char* set_by_host =
    R"( [[deprecated("the host program uses it too, but never runs. If that would set it, pass it )"
    R"(as an argument instead, or make it __constant__")]])";

Diagnostic remark(Diagnostic place, Severity severity, std::string message) {
  place.severity = severity;
  place.message = std::move(message);
  return place;
}

class Preparer {
 public:
  Preparer(const Request& request, const Outline& outline)
      : request_(request),
        outline_(outline),
        kept_(choose_declarations(outline, request)),
        for_kernels_(request.selection.module->language == Language::global_kernels),
        for_nvrtc_(for_kernels_ && traits(request.settings.target).is_device) {
    for (const std::string& path : outline.files) {
      const std::string& text = *request.files.read(path);
      edits_.emplace_back(text);
      directives_.push_back(directives(text));
    }
  }

  Preparation run() && {
    leave_out_host_code();
    for (const auto [file, begin, end] : outline_.decorators) edits_[file].blank(begin, end);
    edit_includes();
    edit_functions();
    warn_of_host_variables();
    if (for_kernels_) {
      for (const auto& [span, text] : for_nvrtc_ ? outline_.for_nvrtc : outline_.for_clang)
        edits_[span.file].replace(span.begin, span.end, text);
    }

    PreparedSource& source = result_.source;
    for (auto [path, edits] : llvm::zip(outline_.files, edits_))
      source.texts.push_back({path, edits.apply()});
    source.texts[0].text += request_.selection.appendix;
    for (const std::string_view name : request_.selection.headers)
      source.library_headers.emplace_back(name);
    // NVRTC finds an in-memory header by the exact name that the source gives.
    for (const Include& probe : outline_.probes) {
      if (for_nvrtc_ && std::ranges::count(source.texts, probe.name, &SourceFile::path) == 0)
        source.texts.push_back({probe.name, directive_for(probe)});
    }
    return std::move(result_);
  }

 private:
  // Directives stay, but for pragmas: Clang refuses a `#pragma unroll` that has lost its loop.
  void blank(Span span) {
    for (const Directive& line : directives_[span.file]) {
      if (line.end <= span.begin || line.begin >= span.end || line.name == "pragma") continue;
      if (line.begin > span.begin) edits_[span.file].blank(span.begin, line.begin);
      span.begin = line.end;
    }
    if (span.begin < span.end) edits_[span.file].blank(span.begin, span.end);
  }

  void leave_out_host_code() {
    for (const auto& [declaration, is_kept] : llvm::zip(outline_.declarations, kept_)) {
      if (is_kept || (declaration.parent && !kept_[*declaration.parent])) continue;
      for (const Span& span : declaration.spans) blank(span);
      if (declaration.names.empty() || !declaration.is_host) continue;
      result_.notes.emplace_back(declaration.names[0],
                                 remark(declaration.place, Severity::note,
                                        "this is host code, which is left out: kernels cannot use "
                                        "it"));
    }
  }

  std::string directive_for(const Include& header) const {
    return fmt::format("#include \"{}\"", outline_.files[header.file.value_or(0)]);
  }

  void edit_includes() {
    std::vector<std::string_view> left_out;
    std::optional<Diagnostic> first_left_out;
    for (const Include& header : outline_.includes) {
      const auto& [file, begin, end] = header.directive;
      if (header.file) {
        if (for_nvrtc_) edits_[file].replace(begin, end, directive_for(header));
        continue;
      }
      result_.source.library_headers.push_back(header.name);
      if (!header.is_missing || !outline_.has_host_program) continue;
      if (for_nvrtc_ && is_in_toolkit(request_.machine, header.name)) {
        result_.source.toolkit_headers.push_back(header.name);
        continue;
      }
      edits_[file].blank(begin, end);
      if (!first_left_out) first_left_out = header.place;
      if (!llvm::is_contained(left_out, header.name)) left_out.push_back(header.name);
      if (header.is_angled) continue;
      result_.warnings.push_back(
          remark(header.place, Severity::warning,
                 fmt::format("'{}' is not found, and is left out with the host program. If the "
                             "kernels need its macros, add its folder to include_dirs",
                             header.name)));
    }
    if (!first_left_out) return;
    result_.notes.emplace_back(
        "", remark(*first_left_out, Severity::note,
                   fmt::format("kernels cannot use these host headers, which are left out: {}",
                               join(left_out))));
  }

  void edit_functions() {
    const Selection& selection = request_.selection;
    const Inlining inlining = request_.settings.inlining;
    const std::string entry =
        selection.entries.empty() ? "" : function_of(*selection.module, selection.entries[0]);
    bool is_specialized = selection.constants.empty();
    for (const auto& [function, is_kept] : llvm::zip(outline_.declarations, kept_)) {
      if (!is_kept || !function.body) continue;
      if (!entry.empty() && function.function == entry) {
        if (!selection.constants.empty()) compile_in_constants(function, *function.body);
        is_specialized = true;
      } else if (!function.is_kernel && function.inlining_point &&
                 inlining != Inlining::automatic) {
        edits_[function.inlining_point->file].insert(function.inlining_point->begin,
                                                     inlining == Inlining::always
                                                         ? "__attribute__((always_inline)) "
                                                         : "__attribute__((noinline)) ");
      }
    }
    if (!is_specialized) reject(request_, "specialize cannot change a function that a macro makes");
  }

  // Hides each parameter behind a local constant. Unlike a constant argument, that reaches into
  // parallel loops and across to the GPU.
  void compile_in_constants(const Declaration& function, const Span& body) {
    std::string locals = " {";
    for (const auto& [name, literal] : request_.selection.constants) {
      locals +=
          fmt::format(" {0}::jitrun::detail::value_t<decltype({1})> {1} = {2};",
                      function.assigned_names.contains(name) ? "" : "constexpr ", name, literal);
    }
    edits_[body.file].insert(body.begin, locals);
    edits_[body.file].insert(body.end, "} ");
  }

  // The compiler then warns, if the code that it compiles really uses the variable.
  void warn_of_host_variables() {
    const auto is_host_function = [&](int index) {
      const Declaration& user = outline_.declarations[index];
      return !kept_[index] && user.kind == Declaration::Kind::function && !user.is_kernel &&
             !user.on_device;
    };
    for (const auto& [name, declaration, users] : outline_.host_variables) {
      if (outline_.has_host_program && kept_[declaration] && llvm::any_of(users, is_host_function))
        edits_[name.file].insert(name.end, set_by_host);
    }
  }

  const Request& request_;
  const Outline& outline_;
  std::vector<bool> kept_;
  bool for_kernels_;
  bool for_nvrtc_;
  std::vector<Edits> edits_;
  std::vector<std::vector<Directive>> directives_;
  Preparation result_;
};

}  // namespace

void Preparation::explain(Rejection& rejection) const {
  std::string errors;
  for (const Diagnostic& diagnostic : rejection.diagnostics) errors += diagnostic.message;
  std::ranges::replace(errors, '"', '\'');
  for (const auto& [name, note] : notes) {
    if (name.empty() || errors.find(fmt::format("'{}'", name)) != std::string::npos)
      rejection.diagnostics.push_back(note);
  }
}

Preparation prepare(const Request& request, const Outline& outline) {
  return Preparer(request, outline).run();
}

}  // namespace jitrun::frontend
