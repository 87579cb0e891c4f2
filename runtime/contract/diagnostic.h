// A compiler's message about a place in the user's source.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace jitrun {

class Files;

enum class Severity : std::uint8_t { note, warning, error };

struct Diagnostic {
  Severity severity = Severity::error;
  std::string file;  ///< As Files names it.
  int line = 0;
  int column = 0;
  std::string message;
};

/// Thrown by whatever reads source. The runtime turns it into a CompileError.
struct Rejection : std::exception {
  explicit Rejection(std::vector<Diagnostic> diagnostics) : diagnostics(std::move(diagnostics)) {}
  explicit Rejection(Diagnostic error) : diagnostics{std::move(error)} {}
  /// An error at the place of `at`.
  Rejection(Diagnostic at, std::string message) : Rejection(std::move(at)) {
    diagnostics[0].message = std::move(message);
  }

  std::vector<Diagnostic> diagnostics;
};

/// "file:line:column: error: message", then the line as the user wrote it, and a caret.
std::string render(const Diagnostic& diagnostic, const Files& files);
[[noreturn]] void throw_compile_error(const std::vector<Diagnostic>& diagnostics,
                                      const Files& files);

}  // namespace jitrun
