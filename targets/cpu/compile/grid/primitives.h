// The undefined functions of <jitrun/grid.h>, and what their calls become.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace jitrun::cpu {

using llvm::Function;  // Not the public API's.
using llvm::Module;

namespace primitive {
inline constexpr llvm::StringRef begin_thread = "__jitrun_begin_thread";
inline constexpr llvm::StringRef index = "__jitrun_index";
inline constexpr llvm::StringRef barrier = "__jitrun_barrier";
inline constexpr llvm::StringRef ballot = "__jitrun_ballot";
inline constexpr llvm::StringRef shuffle = "__jitrun_shuffle";
inline constexpr llvm::StringRef active_mask = "__jitrun_active_mask";
// These are added to the IR.
inline constexpr llvm::StringRef shared = "__jitrun_shared";  ///< ptr (): the block's memory.
inline constexpr llvm::StringRef yield = "__jitrun_yield";    ///< void (): the thread is polling.
inline constexpr llvm::StringRef converge = "__jitrun_converge";  ///< As abi::Block::converge.
}  // namespace primitive

/// The argument of primitive::index for the size of the dynamic shared memory.
inline constexpr int dynamic_shared_index = 12;
/// And for the thread's place in its warp.
inline constexpr int lane_index = 13;

bool is_primitive(const llvm::Instruction& instruction);
/// Whether it is a primitive that waits for other threads.
bool suspends(const llvm::Instruction& instruction);

/// Declares the primitive if need be.
llvm::CallInst* call_primitive(llvm::IRBuilder<>& build, llvm::StringRef name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments = {});

/// An abi::Block, and threadIdx.
struct ThreadIndex {
  llvm::Value* block;
  std::array<llvm::Value*, 3> index;
  llvm::Value* lane = nullptr;  ///< In its warp, if that is known without arithmetic.
};

/// Replaces each call of a primitive in `function`, for a thread that runs alone.
void lower_primitives(llvm::Function& function, const ThreadIndex& place);

// A helper that could not be inlined, being recursive or called through a pointer, reads its
// ThreadIndex from a thread-local variable.

/// Stores `place` in that variable at `build`'s position, and again after each call that suspends,
/// as other threads overwrite it.
void publish_place(llvm::IRBuilder<>& build, const ThreadIndex& place);
void lower_primitives_of_helper(llvm::Function& helper);

}  // namespace jitrun::cpu
