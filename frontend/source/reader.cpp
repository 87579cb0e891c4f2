#include "frontend/source/reader.h"

#include <clang/Sema/Sema.h>

#include "frontend/prelude.h"
#include "frontend/source/functions.h"
#include "frontend/source/raw_tokens.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

constexpr std::size_t errors_kept = 5;

// A jit function may stand beside kernels, which must be known for what they are.
constexpr std::string_view kernel_markers = "#define __global__\n#define __launch_bounds__(...)\n";

void check_text(const std::string& path, std::string_view text) {
  const auto refuse = [&](std::string why) {
    throw Rejection({.file = path, .message = std::move(why)});
  };
  if (text.size() > limits::source_bytes) {
    refuse(fmt::format("the file has {} bytes, but the limit is {}", text.size(),
                       limits::source_bytes));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    refuse("the file is UTF-16. Save it as UTF-8");
  if (text.find('\0') != std::string_view::npos)
    refuse("the file holds a NUL byte, so it is not UTF-8 text");
}

bool has_host_program(const Outline& outline, Language language) {
  const bool kernels = language == Language::global_kernels;
  const auto shows_it = [&](const Declaration& d) {
    return d.function == "main" ||
           (kernels ? d.is_host && d.kind == Declaration::Kind::function : d.is_kernel);
  };
  const auto is_hosts = [&](const Include& header) {
    return kernels && header.is_missing && header.is_angled;
  };
  return llvm::any_of(outline.declarations, shows_it) || llvm::any_of(outline.includes, is_hosts);
}

bool asks_about_gpu(const SourceFile& file) {
  return llvm::any_of(directives(file.text), [](const Directive& line) {
    const auto mentions = [&](std::string_view word) {
      return line.argument.find(word) != std::string_view::npos;
    };
    return llvm::any_of(
        split("__CUDA_ARCH __CUDACC_VER __CUDA_API_VER CUDA_VERSION CUDART_VERSION", ' '),
        mentions);
  });
}

// It takes every #include of the main file to be of one of our headers.
PreparedSource guess_from_main(const Files& files) {
  PreparedSource guess{.texts = {{files.main(), *files.read(files.main())}}};
  for (const Directive& line : directives(guess.texts[0].text)) {
    if (line.name == "include" && line.argument.size() > 2)
      guess.library_headers.emplace_back(line.argument.substr(1, line.argument.size() - 2));
  }
  return guess;
}

PreparedSource as_written(const Outline& outline, const Files& files) {
  PreparedSource source;
  for (const std::string& path : outline.files) {
    source.texts.push_back({path, *files.read(path)});
    check_text(path, source.texts.back().text);
  }
  for (const Include& header : outline.includes) {
    if (!header.file) source.library_headers.push_back(header.name);
  }
  return source;
}

std::vector<Diagnostic> first_errors(const Transcript& transcript) {
  std::vector<Diagnostic> errors;
  for (const Include& header : transcript.outline.includes) {
    if (!header.is_missing || transcript.outline.has_host_program) continue;
    errors.emplace_back(header.place).message = fmt::format("'{}' file not found", header.name);
  }
  for (const Transcript::Error& error : transcript.errors) errors.push_back(error.diagnostic);
  errors.resize(std::min(errors.size(), errors_kept));
  return errors;
}

ModuleInfo summarize(clang::Sema& sema, Transcript& transcript, const Request& request,
                     Language language) {
  Outline& outline = transcript.outline;
  const auto decorators = find_decorators(transcript, sema.getASTContext(), request.files);
  for (const Decorator& decorator : decorators) {
    outline.decorators.push_back(decorator.span);
    // Clang allows an attribute in fewer places than a decorator may stand in.
    const clang::SourceLocation start = transcript.tokens[decorator.token].getLocation();
    std::erase_if(transcript.errors, [&](const auto& error) { return error.at == start; });
  }
  const ParsedSource source(sema.getASTContext(), transcript, language);
  describe_declarations(source);
  link_declarations(source);
  outline.has_host_program = has_host_program(outline, language);

  const bool has_gpu = traits(request.settings.target).is_device;
  ModuleInfo module{.language = language,
                    .functions = list_functions(source, sema, decorators, request.files),
                    .variables = list_device_variables(source, has_gpu),
                    .errors = first_errors(transcript)};
  module.code_depends_on_machine = has_gpu && language == Language::global_kernels &&
                                   llvm::any_of(request.source.texts, asks_about_gpu);
  module.entries_depend_on_machine =
      module.code_depends_on_machine && outline.skipped_words.contains("__global__");
  module.outline = std::make_shared<const Outline>(std::move(outline));
  return module;
}

}  // namespace

// Our headers come before the source, but only reading it tells which of them it needs. So the main
// file gives a guess, and where that proves too little, the source is read again.
ModuleInfo read_source(const Request& request, const Dialect& dialect, Language language,
                       std::string_view macros) {
  const Files& files = request.files;
  const std::string& main = *files.read(files.main());
  check_text(files.main(), main);
  Request reading = request;
  reading.source = guess_from_main(files);
  std::optional<ModuleInfo> module;
  std::vector<Dependency> dependencies;
  for (bool is_guess = true; !module; is_guess = false) {
    const std::string headers = header_preamble(reading, {}, false);
    const std::string preamble =
        fmt::format("{}{}{}{}", headers, macro_preamble(request.settings),
                    language == Language::jit_functions ? kernel_markers : "", macros);
    Transcript transcript(files);
    PreparedSource found;
    dependencies =
        parse_tolerantly({reading, dialect, preamble, main}, transcript, [&](auto& sema) {
          Request known = request;
          found = known.source = as_written(transcript.outline, files);
          if (!is_guess || header_preamble(known, {}, false) == headers)
            module = summarize(sema, transcript, known, language);
        });
    reading.source = std::move(found);
  }
  module->dependencies = std::move(dependencies);
  return *std::move(module);
}

}  // namespace jitrun::frontend
