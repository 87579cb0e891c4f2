// Masks for processors that have no mask registers.
#pragma once

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

/// Keeps each mask that outlives its block in lanes as wide as the data that it selects. LLVM would
/// pack it into one register at the end of each block, and unpack it in the next. This must come
/// after the optimiser, which would undo it.
void spread_masks(Function& function, const Isa& isa);

}  // namespace jitrun::simd
