// Fills in the outline's declarations: what each is, and which others it uses.
#pragma once

#include "frontend/source/survey.h"

namespace jitrun::frontend {

/// A source after its tolerant parse.
struct ParsedSource {
  ParsedSource(clang::ASTContext& context, Transcript& transcript, Language language);

  /// The declaration that the token at this position, or at this place, belongs to.
  std::optional<int> owner(std::optional<std::size_t> token) const;
  std::optional<int> owner(clang::SourceLocation at) const {
    return owner(transcript.index_of(at));
  }

  clang::ASTContext& context;
  Transcript& transcript;
  Language language;
  Survey known;
  std::vector<Extent> extents;  ///< One for each of the outline's declarations.

 private:
  std::vector<int> owners_;
};

/// Sets all that can be told of a declaration without looking at others.
void describe_declarations(const ParsedSource& source);
/// Sets what each declaration uses, and all that follows from that.
void link_declarations(const ParsedSource& source);

/// "a::b::name", with no word of unnamed namespaces.
std::string qualified_name(const clang::Decl& declaration, llvm::StringRef name);

}  // namespace jitrun::frontend
