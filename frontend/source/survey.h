// What the AST of a tolerant parse knows about the user's tokens.
#pragma once

#include <clang/AST/Decl.h>

#include "frontend/source/extents.h"

namespace jitrun::frontend {

struct Survey {
  /// By the token of its name.
  std::vector<std::pair<std::size_t, const clang::NamedDecl*>> declared;
  /// By the token that refers to it, which for a constructor is not its name.
  std::vector<std::pair<std::size_t, const clang::NamedDecl*>> referenced;
  /// The tokens whose meaning is known. Any other name may mean whatever has that name.
  llvm::DenseSet<std::size_t> explained;
  Landmarks landmarks;
};

/// Also adds the outline's replacements for NVRTC.
Survey survey(clang::ASTContext& context, Transcript& transcript);

}  // namespace jitrun::frontend
