// Finds where source reads a `bool` that may be an element of an array.
//
// Any byte but 0 is true there, as in NumPy. Clang's IR is mended to say so, but NVRTC can be told
// only in the source, so the rewriting passes each of these through a function of the prelude's.
#pragma once

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

struct BoolRead {
  const clang::Expr* place;
  bool is_updated;  ///< As by `&=`.
};

std::vector<BoolRead> find_bool_reads(llvm::ArrayRef<const clang::FunctionDecl*> functions);

}  // namespace jitrun::frontend
