// Keeps long code away from the parts of LLVM whose time grows faster than their input.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
class Module;
class PassBuilder;
}  // namespace llvm

namespace jitrun::codegen {

/// Whether LLVM's loop vectoriser would take too long over a loop with these blocks.
bool is_too_long_to_vectorize(llvm::ArrayRef<llvm::BasicBlock*> blocks);
/// Makes the vectoriser pass over such loops, unless a pragma asks for it.
void skip_long_loops(llvm::PassBuilder& builder);

/// Divides each long block with fences, which cost no instruction. The back end's schedulers relate
/// each memory access to all the others as far as the nearest fence.
void fence_long_blocks(llvm::Module& module);

/// Changes a setting that all compiles share. Call it once, before the first.
void tune_back_end_for_long_functions();

}  // namespace jitrun::codegen
