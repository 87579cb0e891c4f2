// How many lanes a gang should have, and whether to have one at all.
#pragma once

#include "targets/cpu/compile/simd/ir.h"
#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

/// Enough lanes to fill a register with the body's commonest element size, and more where that
/// hides latency.
unsigned choose_lanes(const Flow& flow, const Shapes& shapes, const Isa& isa);

/// Whether it is one loop of straight arithmetic on arrays, which LLVM's vectoriser does best.
bool is_plain_loop(const Flow& flow, const Shapes& shapes);

}  // namespace jitrun::simd
