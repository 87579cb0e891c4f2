// LLVM's optimisation pipeline, in two halves, so that a target can work between them.
#pragma once

#include <llvm/IR/PassManager.h>

#include "runtime/contract/machine.h"

namespace llvm {
class TargetMachine;
}

namespace jitrun::codegen {

class Optimizer {
 public:
  /// `processor` must outlive this.
  Optimizer(const Processor& processor, int opt, bool vectorize);
  ~Optimizer();

  const Processor& processor() const;
  llvm::TargetMachine& machine();

  /// Inlines, and brings functions to their simplest form.
  void simplify(llvm::Module& module);
  /// Vectorises and unrolls.
  void finish(llvm::Module& module);
  /// `passes` is a pipeline as LLVM's `opt` spells it.
  void run(llvm::Function& function, llvm::StringRef passes);

  /// Each of the calls above clears the results that this has cached.
  llvm::FunctionAnalysisManager& analyses();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace jitrun::codegen
