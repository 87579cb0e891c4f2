// Runs a kernel's destructors when a call fails or is cancelled. frontend/clang/unwinding.h has the
// other half.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace jitrun::codegen {

/// Before checks are added. Afterwards, no exception can end the process.
void prepare_unwinding(llvm::Module& module);
/// Whether the function may not be inlined until finish_unwinding() has run.
bool must_stay_a_call(const llvm::Function& function);
/// After checks are added: gives each the landing pad of the code that it checks.
void finish_unwinding(llvm::Module& module);

}  // namespace jitrun::codegen
