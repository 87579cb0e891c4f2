// Gives each lane its own copy of the local variables that live in memory.
#pragma once

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

/// Afterwards every alloca is uniform, and has room for all lanes. Each must be static before.
/// Returns the bytes that one lane has.
std::uint64_t separate_private_memory(Function& function);

/// Whether a load or a store is of a local array whose lanes' elements lie side by side. With a
/// uniform index it needs no mask: the inactive lanes' elements exist, and no other thread sees
/// them.
bool is_interleaved(const Instruction& access);

}  // namespace jitrun::simd
