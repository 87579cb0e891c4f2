// Launches the kernels of a jit function's parallel loops. Everything here needs a Device::Scope.
#pragma once

#include "targets/cuda/prelude/jitrun/cuda_abi.h"
#include "targets/cuda/run/cubin.h"

namespace jitrun::cuda {

class LoopKernels {
 public:
  /// With `singly`, no thread takes a packet or a strip.
  LoopKernels(Device& device, const Cubin& cubin, const Artifact& artifact, bool singly);

  /// Runs the whole loop. It waits only if the loop can fault, or has `totals` to fill.
  void run(const abi::gpu::Loop& loop, const Invocation* invocation, StreamHandle stream,
           std::vector<abi::Cell>& totals) const;
  /// Queues some iterations of a loop that has no reduction and cannot fault.
  void run_part(const abi::gpu::Loop& loop, long first, long last, StreamHandle stream) const;

  /// As many threads as the GPU runs at once.
  long resident_threads(const abi::gpu::Loop& loop) const {
    return long{kernels_[loop.kernel].resident_blocks} * abi::gpu::block_size;
  }

 private:
  struct Kernel {
    KernelHandle handle;
    int resident_blocks;
  };

  abi::gpu::Grid divide(const abi::gpu::Loop& loop) const;
  long workers_for(const abi::gpu::Loop& loop, long shares) const;
  void launch(const abi::gpu::Loop& loop, abi::gpu::Grid grid, StreamHandle stream) const;

  Device& device_;
  const Cubin& cubin_;
  const char* name_;
  bool singly_;
  std::vector<Kernel> kernels_;
};

}  // namespace jitrun::cuda
