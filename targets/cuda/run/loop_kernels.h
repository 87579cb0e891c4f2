// Launches the kernels of a jit function's parallel loops. Everything here needs a Device::Scope.
#pragma once

#include "targets/cuda/run/cubin.h"
#include "targets/cuda/run/launch_queue.h"
#include "targets/cuda/run/loop_layout.h"

namespace jitrun::cuda {

class LoopKernels {
 public:
  /// With `singly`, no thread takes a packet or a strip.
  LoopKernels(Device& device, const Cubin& cubin, const Artifact& artifact, bool singly);

  /// Runs the whole loop. It waits only if the loop can fault, or has `totals` to fill.
  void run(const abi::gpu::Loop& loop, const Invocation* invocation, LaunchQueue& queue,
           std::vector<abi::Cell>& totals) const;

  /// How many iterations the GPU runs at once. It is 0 if the loop cannot run in parts.
  long resident_iterations(const abi::gpu::Loop& loop) const;
  /// Queues some iterations of a loop that has no reduction and cannot fault.
  void run_part(const abi::gpu::Loop& loop, long first, long last, StreamHandle stream) const;

 private:
  struct Kernel {
    KernelHandle handle;
    long resident_blocks;  // With no dynamic shared memory.
  };

  const Kernel& kernel(const abi::gpu::Loop& loop, int variant) const {
    return kernels_[loop.kernels[variant] - 1];
  }
  long count_resident_blocks(KernelHandle kernel, long shared_bytes) const;
  GpuCapacity capacity(const abi::gpu::Loop& loop) const;
  Launch prepare(const abi::gpu::Loop& loop, const LoopLayout& layout) const;
  void run_across_blocks(const abi::gpu::Loop& loop, LoopLayout layout, StreamHandle stream) const;

  Device& device_;
  const Cubin& cubin_;
  const char* name_;
  bool singly_;
  std::vector<Kernel> kernels_;
};

}  // namespace jitrun::cuda
