// Chooses how a gang does one instruction.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// For all but phis and terminators. `mask` may be empty only if the instruction
/// is_cheap_to_speculate().
void widen_instruction(Instruction& instruction, Values& values, Value* mask);

/// Whether it is cheap, and does nothing but compute, whatever its operands.
bool is_cheap_to_speculate(const Instruction& instruction);

/// Takes the first lane of `mask` through a dead end, which it enters from `from`.
void widen_dead_end(BasicBlock* from, BasicBlock* dead_end, Values& values, Value* mask);

}  // namespace jitrun::simd
