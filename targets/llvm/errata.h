// Workarounds for LLVM 22's miscompilations. The numbers are those of llvm-project's tracker.
// tests/cpu/errata_test.cpp has kernels that show them, and tests/passes has IR.
#pragma once

namespace llvm {
class Module;
class PassBuilder;
}  // namespace llvm

namespace jitrun::codegen {

/// On the IR as Clang made it.
void avoid_simplifier_errata(llvm::Module& module);
/// For every pipeline that `builder` makes. It must have instrumentation callbacks.
void avoid_pass_errata(llvm::PassBuilder& builder);
void avoid_vectorizer_errata(llvm::Module& module);
void avoid_back_end_errata(llvm::Module& module);

}  // namespace jitrun::codegen
