// Code that is valid C++, but surely not what its writer meant.
#pragma once

#include "frontend/clang/ast.h"
#include "runtime/options/settings.h"

namespace jitrun::frontend {

/// Returns the warnings for the user's among `functions`. Throws Rejection for a call of a function
/// that is never defined, which the optimiser could hide from the linker.
std::vector<Diagnostic> find_mistakes(llvm::ArrayRef<const clang::FunctionDecl*> functions,
                                      const Settings& settings);

}  // namespace jitrun::frontend
