// Finds whether a reduce function is plainly commutative, which lets SIMD lanes take its operands
// as they lie in memory. Its wrapper asks by calling `commutes(functor)`.
#pragma once

#include "frontend/loops/completion.h"

namespace jitrun::frontend {

/// Returns nothing unless `entry` asks, and the function only returns one commutative operation on
/// its two parameters.
std::optional<Completion> prove_commutative(const clang::FunctionDecl& entry);

}  // namespace jitrun::frontend
