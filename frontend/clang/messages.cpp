#include "frontend/clang/messages.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <algorithm>

#include "frontend/clang/session.h"
#include "frontend/clang/system_headers.h"
#include "runtime/options/decoration.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

constexpr std::string_view maskless_warp_functions =
    "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all";

// What to add to one of Clang's messages, for those who come from Python or from a whole program.
std::string_view advice_for(unsigned id, std::string_view text) {
  switch (id) {
    case clang::diag::err_undeclared_var_use:
    case clang::diag::err_undeclared_var_use_suggest:
      return is_one_of(split(text, '\'')[1], maskless_warp_functions)
                 ? ". CUDA has replaced it with a _sync form, which takes a mask"
                 : "";
    case clang::diag::err_pp_file_not_found:
      return ". Source sees include_dirs and a subset of the standard headers; on CPU targets, "
             "__global__ source also has a subset of CUDA's, and system_headers=true gives the "
             "machine's own";
    case clang::diag::warn_deprecated_comma_subscript:
      return ". In C++, a[i, j] means a[j]: write a(i, j)";
    case clang::diag::warn_pragma_omp_ignored: return ". It has no effect: write a prange loop";
    default: return "";
  }
}

bool is_unread_decorator(llvm::StringRef message) {
  return message.consume_front("unknown attribute '") &&
         find_decoration(message.split('\'').first).has_value();
}

}  // namespace

bool is_internal(const clang::SourceManager& sources, clang::SourceLocation place) {
  const clang::PresumedLoc at = sources.getPresumedLoc(sources.getFileLoc(place));
  if (at.isInvalid()) return true;
  const std::string_view file = at.getFilename();
  return file.starts_with(internal_folder) || file == "<built-in>" || file == "<command line>";
}

bool is_system(const clang::SourceManager& sources, clang::SourceLocation place) {
  return sources.isInSystemHeader(sources.getFileLoc(place)) &&
         sources.getFilename(sources.getFileLoc(place)).starts_with(system_folder);
}

Diagnostic locate(const clang::SourceManager& sources, clang::SourceLocation place,
                  std::string message, Severity severity) {
  const clang::PresumedLoc at = sources.getPresumedLoc(sources.getFileLoc(place));
  if (at.isInvalid()) return {.severity = severity, .file = {}, .message = std::move(message)};
  return {severity, Files::identity(at.getFilename()), static_cast<int>(at.getLine()),
          static_cast<int>(at.getColumn()), std::move(message)};
}

void MessageCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                        const clang::Diagnostic& info) {
  using Level = clang::DiagnosticsEngine::Level;
  DiagnosticConsumer::HandleDiagnostic(level, info);
  llvm::SmallString<200> text;
  info.FormatDiagnostic(text);
  const bool internal =
      !info.hasSourceManager() || is_internal(info.getSourceManager(), info.getLocation());
  Diagnostic message = internal ? anchor_ : locate(info.getSourceManager(), info.getLocation());
  message.message = text.str();
  if (level == Level::Note) return add_note(std::move(message), internal);

  message.severity = level >= Level::Error ? Severity::error : Severity::warning;
  if (is_unread_decorator(text)) {
    message.severity = Severity::error;  // Ignoring it would ignore its target.
    message.message = "a decorator must be written in the source, alone in its [[...]]";
  }
  message.message += advice_for(info.getID(), text.str());
  dropping_notes_ = info.getID() == clang::diag::fatal_too_many_errors ||
                    text.starts_with("unknown attribute '__attribute__'") ||
                    (internal && message.severity != Severity::error);
  if (dropping_notes_) return;
  misplaced_ = internal ? std::optional(messages_.size()) : std::nullopt;
  messages_.push_back(std::move(message));
}

void MessageCollector::add_note(Diagnostic note, bool internal) {
  if (dropping_notes_ || internal) return;
  note.severity = Severity::note;
  if (misplaced_ && note.message.starts_with("in ")) {  // "in instantiation of", "in call to"
    Diagnostic& error = messages_[*misplaced_];
    error = {Severity::error, note.file, note.line, note.column, std::move(error.message)};
    misplaced_.reset();
  } else if (note.message.find("jitrun::") == std::string::npos) {
    messages_.push_back(std::move(note));
  }
}

std::vector<Diagnostic> MessageCollector::conclude() {
  const auto error = std::ranges::find(messages_, Severity::error, &Diagnostic::severity);
  if (error != messages_.end()) throw Rejection(std::vector(error, messages_.end()));
  return std::move(messages_);
}

}  // namespace jitrun::frontend
