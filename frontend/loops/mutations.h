// Which variables a piece of code may change, judged by how it names them.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

enum class Mutation : std::uint8_t {
  none,
  stepped,  ///< Only by ++, --, += and -=, so a pointer stays within its array.
  any,
};

class Mutations {
 public:
  Mutation within(const clang::Stmt& code, const clang::ValueDecl& variable);
  /// Anywhere in the function that declares it.
  Mutation of(const clang::VarDecl& variable);

 private:
  using Table = llvm::DenseMap<const clang::ValueDecl*, Mutation>;
  llvm::DenseMap<const clang::Stmt*, Table> known_;
};

}  // namespace jitrun::frontend
