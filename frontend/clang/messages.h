// Clang's places and messages, as the user should see them.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>

#include "runtime/contract/diagnostic.h"

namespace jitrun::frontend {

/// Whether `place` is in our headers or in generated code. A macro counts where it is used.
bool is_internal(const clang::SourceManager& sources, clang::SourceLocation place);
/// Whether it is in a system header, which is internal too.
bool is_system(const clang::SourceManager& sources, clang::SourceLocation place);
Diagnostic locate(const clang::SourceManager& sources, clang::SourceLocation place,
                  std::string message = {}, Severity severity = Severity::error);

inline auto position(const Diagnostic& d) { return std::tie(d.file, d.line, d.column); }

/// An error in our code moves to the user's line that led there, or else to `anchor`.
class MessageCollector final : public clang::DiagnosticConsumer {
 public:
  explicit MessageCollector(Diagnostic anchor) : anchor_(std::move(anchor)) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override;
  /// Returns the warnings, or throws Rejection if there were errors.
  std::vector<Diagnostic> conclude();

 private:
  void add_note(Diagnostic note, bool internal);

  Diagnostic anchor_;
  std::vector<Diagnostic> messages_;
  bool dropping_notes_ = false;
  std::optional<std::size_t> misplaced_;  // The error that waits for a note to place it.
};

}  // namespace jitrun::frontend
