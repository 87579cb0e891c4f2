// Rewrites a function's body for a gang, with masks where its lanes part.
#pragma once

#include "targets/cpu/compile/simd/ir.h"
#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

/// The function returns void. `flow` and `shapes` describe blocks that no longer exist afterwards.
void widen_body(Function& function, const Flow& flow, const Shapes& shapes, const Isa& isa);

}  // namespace jitrun::simd
