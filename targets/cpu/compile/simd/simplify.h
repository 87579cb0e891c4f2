// Brings a function to the form in which a gang gains most from it.
#pragma once

#include "targets/cpu/compile/simd/ir.h"
#include "targets/llvm/optimizer.h"

namespace jitrun::simd {

/// Inlines helpers, moves small local arrays into registers, and leaves no vectors.
void simplify_for_lanes(Function& function, codegen::Optimizer& optimizer);

}  // namespace jitrun::simd
