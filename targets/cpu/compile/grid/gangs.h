// A second entry for a kernel, which runs the threads of a row across SIMD lanes.
#pragma once

#include "targets/cpu/compile/grid/entries.h"
#include "targets/cpu/compile/simd/widen.h"

namespace jitrun::cpu {

/// A kernel's gang entry, from before it is optimised until it is ready to be emitted.
class GangEntry {
 public:
  /// Sets the kernel's `gang` to a function for one lane of a gang, unless none can serve.
  GangEntry(GridKernel& kernel, const OutlinedHelpers& helpers);

  /// Replaces that function with its widened form, or with null.
  simd::Gang widen(codegen::Optimizer& optimizer);
  /// Once optimising is done.
  void finish();

 private:
  llvm::Function* function_ = nullptr;
  bool runs_block_ = false;
  unsigned lanes_ = 1;
  simd::WidenOptions options_;
  std::string obstacle_;
};

}  // namespace jitrun::cpu
