// An atomic update needs no lock if only one thread of the host can reach its memory. That holds
// for a CUDA block's shared memory, and for a thread's private copy of a gathered array.
#pragma once

#include <llvm/IR/Module.h>

namespace jitrun::cpu {

/// Finds such atomics, in simplified code. They stay atomics, for a gang to do lane by lane.
void mark_unshared_atomics(llvm::Module& module);
/// Makes plain loads and stores of them.
void lower_unshared_atomics(llvm::Module& module);

}  // namespace jitrun::cpu
