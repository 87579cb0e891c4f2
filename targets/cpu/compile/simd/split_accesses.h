// Loads and stores that are wider than a register.
#pragma once

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

/// Splits each into registers, from the lowest address up. LLVM would take them in any order, and
/// so hide a steady stream from the processor's prefetcher.
void split_accesses(Function& function, const Isa& isa);

}  // namespace jitrun::simd
