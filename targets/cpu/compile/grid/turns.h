// Barriers between the gangs of a block, with no stack for each gang and no call to switch.
#pragma once

#include <llvm/IR/Function.h>

namespace jitrun::cpu {

/// Ends a basic block at each barrier of a widened entry.
void split_at_barriers(llvm::Function& gang);

/// Turns that entry, which runs one gang, into one that runs all the gangs of a block. Its
/// arguments for a row go unused. It comes after the optimiser, which knows a barrier as a call.
void take_turns(llvm::Function& gang, unsigned lanes);

}  // namespace jitrun::cpu
