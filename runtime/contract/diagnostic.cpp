#include "runtime/contract/diagnostic.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/contract/files.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string excerpt(std::string_view line, const Diagnostic& at) {
  constexpr std::size_t reach = 100;  // Generated source may be one enormous line.
  std::size_t column = std::min<std::size_t>(std::max(at.column, 1) - 1, line.size());
  const std::size_t skipped = column > reach ? column - reach : 0;
  line = line.substr(skipped, 2 * reach);
  column -= skipped;

  std::string margin;
  for (const char c : line.substr(0, column)) {
    const bool continues_character = (c & 0xC0) == 0x80;
    if (!continues_character) margin += c == '\t' ? '\t' : ' ';
  }
  return fmt::format("\n{:5} | {}\n      | {}^", at.line, line, margin);
}

}  // namespace

std::string render(const Diagnostic& diagnostic, const Files& files) {
  constexpr std::string_view severities[] = {"note", "warning", "error"};
  std::string text = files.display_name(diagnostic.file);
  if (diagnostic.line > 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  text += fmt::format(": {}: {}", severities[static_cast<int>(diagnostic.severity)],
                      diagnostic.message);
  const std::string* source = diagnostic.line > 0 ? files.read(diagnostic.file) : nullptr;
  if (source != nullptr) {
    const auto lines = split(*source, '\n');
    if (std::cmp_less_equal(diagnostic.line, lines.size())) {
      text += excerpt(lines[diagnostic.line - 1], diagnostic);
    }
  }
  return text;
}

void throw_compile_error(const std::vector<Diagnostic>& diagnostics, const Files& files) {
  std::vector<std::string> rendered;
  rendered.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics) rendered.push_back(render(diagnostic, files));
  const auto error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  const Diagnostic first = error != diagnostics.end() ? *error : Diagnostic{};
  throw CompileError(join(rendered, "\n"), files.display_name(first.file), first.line,
                     first.column);
}

}  // namespace jitrun
