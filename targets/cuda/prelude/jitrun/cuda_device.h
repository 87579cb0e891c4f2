// The prelude of a cuda function's device half: one kernel for each parallel loop.
#pragma once

#include <jitrun/cuda_reduce.h>

namespace jitrun::detail {

template <class T>
JITRUN_INLINE T* aligned_for_packets(T* data) {
  return (T*)__builtin_assume_aligned((const void*)data, 16);
}

// The distinct arrays' pointers are parameters of their own, because only there does NVRTC honour
// __restrict__, without which it cannot merge a packet's accesses into one.
template <int Id, size_t JobSize, class Body, class Job, class... Element>
__global__ void kernel(Job job, abi::GpuGrid grid, Element* __restrict__... data) {
  const int64_t worker = blockIdx.x * int64_t{abi::gpu_block_size} + threadIdx.x;
  constexpr long packet = Job::packet_size();
  if (worker < grid.workers) {
    job.bindings.unpack([&](auto&... binding) JITRUN_INLINE {
      if constexpr (packet != 0) {
        using Index = decltype(job.space.first);
#pragma unroll(Job::reduces ? 4 : 1)
        for (int64_t p = worker; p < grid.packets; p += grid.workers) {
          const Index first = static_cast<Index>((job.space.first / packet + p) * packet);
#pragma unroll
          for (int k = 0; k < packet; ++k) {
            job.body(first + k, binding.bind(aligned_for_packets(data))...);
          }
        }
      }
#pragma unroll 1
      for (int64_t k = grid.packets * packet + worker; k < job.space.count; k += grid.workers) {
        job.space.at(
            k, [&](auto... index) JITRUN_INLINE { job.body(index..., binding.bind(data)...); });
      }
    });
  }
  if constexpr (Job::reduces) reduce_grid(job, grid);
}

/// Naming the kernel makes NVRTC emit it, for the host half to launch. A call that is reached on
/// the GPU comes from within another parallel loop, and runs there and then.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool, Body body, B... binding) {
  using Job = GpuJob<Streams, Space, Body, B...>;
  (void)&kernel<Id, sizeof(Job), Body, Job, typename B::Element...>;
  space.each(0, space.count, [&](auto... index) { body(index..., binding.original()...); });
}

}  // namespace jitrun::detail
