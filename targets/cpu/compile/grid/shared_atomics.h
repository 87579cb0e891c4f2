// A block runs on one thread of the host, so an atomic on its shared memory needs no lock.
#pragma once

#include <llvm/IR/Module.h>

namespace jitrun::cpu {

/// Finds such atomics, in simplified code. They stay atomics, for a gang to do lane by lane.
void mark_shared_atomics(llvm::Module& module);
/// Makes plain loads and stores of them.
void lower_shared_atomics(llvm::Module& module);

}  // namespace jitrun::cpu
