// Divides the expanded tokens into declarations, by matching brackets.
//
// The AST's own ranges end early where there is an error, and host code is full of errors.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "frontend/source/transcript.h"

namespace jitrun::frontend {

/// What brackets cannot tell, as positions among the tokens.
struct Landmarks {
  llvm::DenseSet<std::size_t> type_bodies;  ///< The `{` of each class and enum.
  llvm::DenseSet<std::size_t> methods, virtual_methods;
};

struct Extent {
  std::size_t first, last;  ///< `last` is one past its end.
  std::size_t body;         ///< The `{` of its body or initialiser, or `last`.
  std::optional<int> parent;
  llvm::StringRef outer_namespace;
  std::vector<std::size_t> outermost;  ///< Its tokens that are in no brackets.
};

/// In source order, each class before its methods. The braces of namespaces are in none.
std::vector<Extent> find_extents(std::span<const clang::Token> tokens, const Landmarks& landmarks);

}  // namespace jitrun::frontend
