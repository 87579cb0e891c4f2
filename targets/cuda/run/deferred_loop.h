// A call's first loop, held back while the host arrays have not yet crossed.
//
// If the call ends with no other loop and no look at an array, the loop runs piece by piece as its
// rows cross, and the bus carries data both ways at once. Otherwise it runs whole, just in time.
#pragma once

#include "targets/cuda/run/loop_kernels.h"
#include "targets/cuda/run/resident_arguments.h"

namespace jitrun::cuda {

class DeferredLoop {
 public:
  /// Whether the host's code can go on without the loop, and pieces can run apart.
  static bool suits(const abi::gpu::Loop& loop);

  /// Copies what `loop` refers to.
  explicit DeferredLoop(const abi::gpu::Loop& loop);
  DeferredLoop(const DeferredLoop&) = delete;
  DeferredLoop& operator=(const DeferredLoop&) = delete;

  const abi::gpu::Loop& loop() const { return loop_; }

  /// Returns false, having done nothing, if the loop or its arrays do not split well.
  bool run_in_pieces(const LoopKernels& kernels, ResidentArguments& arguments,
                     const std::stop_token& stop) const;

 private:
  std::vector<std::byte> job_;
  std::vector<const void*> data_;
  std::vector<abi::gpu::Axis> axes_;
  abi::gpu::Loop loop_;
  Rows rows_;
};

}  // namespace jitrun::cuda
