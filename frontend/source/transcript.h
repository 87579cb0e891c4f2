// What happens as Clang reads a source: the tokens after macro expansion, the includes, the errors.
//
// Code with errors leaves gaps in the AST, but none in these.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>

#include "frontend/clang/session.h"
#include "frontend/source/outline.h"

namespace jitrun::frontend {

class Transcript final : public Observer {
 public:
  /// A use of one of CUDA's specifiers, such as `__device__`, which may leave no token.
  struct Specifier {
    std::size_t before;  ///< The token that follows it.
    llvm::StringRef name;
    clang::SourceLocation at;
  };
  struct Error {
    unsigned id;
    clang::SourceLocation at;
    std::size_t tokens_read;
    Diagnostic diagnostic;
  };

  explicit Transcript(const Files& files) : files_(files) { outline.files = {files.main()}; }

  void attach(clang::Preprocessor& preprocessor) override;
  void saw_token(const clang::Token& token) override;
  void saw_error(const clang::Diagnostic& error) override;

  const clang::SourceManager& sources() const { return *sources_; }
  const std::string& text_of(int file) const { return *files_.read(outline.files[file]); }
  /// The position among `tokens` of the one at this place.
  std::optional<std::size_t> index_of(clang::SourceLocation at) const;
  /// The token at a place that is not within a macro's expansion, if the user wrote it.
  std::optional<Span> written(clang::SourceLocation at);
  /// The text that gives a token: itself or a macro's use, from any empty macro before it.
  Span origin(std::size_t index);

  /// Its files, includes, probes and some replacements are filled in.
  Outline outline;
  std::vector<clang::Token> tokens;  ///< The user's alone.
  std::vector<Specifier> specifiers;
  std::vector<Error> errors;

 private:
  class Callbacks;

  std::optional<int> user_file(llvm::StringRef path);
  std::optional<int> user_file(clang::FileID id);

  const Files& files_;
  const clang::Preprocessor* preprocessor_ = nullptr;
  const clang::SourceManager* sources_ = nullptr;
  llvm::DenseMap<clang::FileID, std::optional<int>> file_numbers_;
  llvm::DenseMap<clang::SourceLocation, unsigned> indices_;
  llvm::DenseMap<unsigned, clang::SourceLocation> first_macro_before_;
  std::vector<clang::SourceLocation> loop_pragmas_;  // Those since the last token.
};

}  // namespace jitrun::frontend
