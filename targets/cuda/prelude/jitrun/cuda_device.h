// The prelude of a cuda function's device half: one kernel for each parallel loop.
#pragma once

#include <jitrun/cuda_reduce.h>

namespace jitrun::detail {

template <class T>
JITRUN_INLINE T* aligned_for_packets(T* data) {
  return (T*)__builtin_assume_aligned((const void*)data, 16);
}

// One thread's iterations. Each binding is a local of its own, so that a reduced array, which needs
// memory, does not drag the others out of registers.
template <class Job, class... B>
JITRUN_INLINE void run_share(Job& job, const abi::GpuGrid& grid, B... binding) {
  const int64_t worker = blockIdx.x * int64_t{abi::gpu_block_size} + threadIdx.x;
  constexpr long packet = Job::packet_size();
  if (worker < grid.workers) {
    if constexpr (packet != 0) {
      using Index = decltype(job.space.first);
#pragma unroll(Job::reduces ? 4 : 1)
      for (int64_t p = worker; p < grid.packets; p += grid.workers) {
        const Index first = static_cast<Index>((job.space.first / packet + p) * packet);
#pragma unroll
        for (int k = 0; k < packet; ++k) {
          job.body(first + k, binding.bind(aligned_for_packets(binding.data()))...);
        }
      }
    }
#pragma unroll 1
    for (int64_t k = grid.packets * packet + worker; k < job.space.count; k += grid.workers) {
      job.space.at(k, job.body, binding.bind(binding.data())...);
    }
  }
  if constexpr (Job::reduces) reduce_grid(grid, binding...);
}

JITRUN_INLINE inline Pack<> with_data(const Pack<>&) { return {}; }
template <class First, class... Rest, class... Element>
JITRUN_INLINE Pack<First, Rest...> with_data(const Pack<First, Rest...>& bindings,
                                             typename First::Element* data, Element*... others) {
  if constexpr (First::reduces) {
    return {bindings.first, with_data(bindings.rest, others...)};
  } else {
    return {{bindings.first.bind(data)}, with_data(bindings.rest, others...)};
  }
}

// The distinct arrays' pointers are parameters of their own, because only there does NVRTC honour
// __restrict__, without which it cannot merge a packet's accesses into one.
template <int Id, size_t JobSize, class Body, class Job, class... Element>
__global__ void kernel(Job job, abi::GpuGrid grid, Element* __restrict__... data) {
  with_data(job.bindings, data...).unpack([&](auto&... binding) JITRUN_INLINE {
    run_share(job, grid, binding...);
  });
}

/// Naming the kernel makes NVRTC emit it, for the host half to launch. A call that is reached on
/// the GPU comes from within another parallel loop, and runs there and then.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool, Body body, B... binding) {
  using Job = GpuJob<Streams, Space, Body, B...>;
  (void)&kernel<Id, sizeof(Job), Body, Job, typename B::Element...>;
  for (int64_t k = 0; k < space.count; ++k) space.at(k, body, binding.original()...);
}

}  // namespace jitrun::detail
