// Barriers between the gangs of a block, with no stack for each gang and no call to switch.
#pragma once

#include <llvm/IR/Function.h>

namespace jitrun::cpu {

/// Ends a basic block at each barrier of a widened entry.
void split_at_barriers(llvm::Function& gang);

/// Turns that entry, which runs one gang, into one that runs all the gangs of a block, and ignores
/// the arguments that select a row. It must run after the optimiser, which keeps memory accesses on
/// their side of a barrier only while that is a call.
void take_turns(llvm::Function& gang, unsigned lanes);

}  // namespace jitrun::cpu
