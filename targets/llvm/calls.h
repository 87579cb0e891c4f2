// Finding and inlining calls in unoptimised IR.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace jitrun::codegen {

using InstructionTest = llvm::function_ref<bool(const llvm::Instruction&)>;
using FunctionSet = llvm::SmallPtrSet<llvm::Function*, 16>;

/// Every call of the function of that name.
llvm::SmallVector<llvm::CallInst*> calls_of(const llvm::Module& module, llvm::StringRef name);
/// Empty unless `instruction` is a direct call.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

/// The functions that hold a `wanted` instruction, and all that lead to those by direct calls.
FunctionSet functions_reaching(llvm::Module& module, InstructionTest wanted);

/// Inlines every direct call of one of `functions` that is not recursive. Erases those that are
/// then unused, unless they have external linkage.
void inline_everywhere(llvm::Module& module, const FunctionSet& functions);
/// Inlines every function that reaches a `wanted` instruction. Skips those for which is_exact() or
/// must_stay_a_call() holds, and the prelude's noinline functions.
void inline_callers_of(llvm::Module& module, InstructionTest wanted);
/// Whether the function is in namespace jitrun::exact. That holds CUDA's rounding-mode intrinsics,
/// whose arithmetic must never be fused or reordered.
inline bool is_exact(const llvm::Function& function) {
  return function.getName().starts_with("_ZN6jitrun5exact");
}

/// Turns local variables into values. With `split`, the members of structs and arrays too.
void promote_locals(llvm::Function& function, bool split);

}  // namespace jitrun::codegen
