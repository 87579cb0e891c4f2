// For code that counts on other threads running at the same time, when they only take turns.
#pragma once

#include <llvm/IR/Instructions.h>

namespace jitrun::cpu {

/// Whether it is a volatile access to memory that other threads can reach.
bool is_shared_volatile(const llvm::Instruction& instruction);

/// Adds a call of primitive::yield to each loop that may be waiting for another thread's write.
void yield_in_polling_loops(llvm::Function& function);

/// Makes a warp's lanes take each volatile access together, and meet again after they diverge, as
/// code that is written for a warp in step expects. Replaces primitive::active_mask.
void keep_warps_in_step(llvm::Function& function);

}  // namespace jitrun::cpu
