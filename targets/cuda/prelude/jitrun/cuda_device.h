// The prelude of a cuda function's device half: one kernel for each parallel loop.
#pragma once

#include <jitrun/cuda_reduce.h>

namespace jitrun::detail {

template <class T>
JITRUN_INLINE T* aligned_for_packets(T* data) {
  return (T*)__builtin_assume_aligned((const void*)data, 16);
}

template <class Index, long Step, class F, class... Rest>
JITRUN_INLINE void in_row(const Axis<Index, Step>&, int64_t, F& f, Rest&&... rest) {
  f(rest...);
}
template <class Outer, class Inner, class F, class... Rest>
JITRUN_INLINE void in_row(const Nest<Outer, Inner>& space, int64_t row, F& f, Rest&&... rest) {
  space.outer.at(row, f, rest...);
}

template <class Job, class... B>
JITRUN_INLINE void run_packets(Job& job, const abi::gpu::Grid& grid, int64_t worker,
                               B&... binding) {
  using Index = decltype(job.space.first);
  constexpr long packet = Job::packet_size();
#pragma unroll(Job::reduces ? 4 : 1)
  for (int64_t p = worker; p < grid.packets; p += grid.workers) {
    const Index first = static_cast<Index>((job.space.first / packet + p) * packet);
#pragma unroll
    for (int k = 0; k < packet; ++k) {
      job.body(first + k, binding.bind(aligned_for_packets(binding.data()))...);
    }
  }
}

template <class Job, class... B>
JITRUN_INLINE void run_strips(Job& job, const abi::gpu::Grid& grid, int64_t worker, B&... binding) {
  using abi::gpu::strip_size, abi::gpu::warp_size;
  const auto& inner = innermost(job.space);
#pragma unroll 1
  for (int64_t s = worker / warp_size; s < grid.strips; s += grid.workers / warp_size) {
    int64_t row = 0;
    if constexpr (!Job::is_flat)  // A GPU divides 32-bit numbers several times faster.
      row = grid.strips >> 32 == 0 ? uint32_t(s) / uint32_t(grid.strips_per_row)
                                   : s / grid.strips_per_row;
    const int64_t start = (s - row * grid.strips_per_row) * strip_size;
    const int64_t column = start + threadIdx.x % warp_size;
    if (start + strip_size <= inner.count) {
      const auto first = inner.index(column);
#pragma unroll
      for (int k = 0; k < strip_size; k += warp_size) {
        in_row(job.space, row, job.body, first + k, binding.bind(binding.data())...);
      }
    } else {
#pragma unroll 1
      for (int64_t k = column; k < inner.count; k += warp_size) {
        in_row(job.space, row, job.body, inner.index(k), binding.bind(binding.data())...);
      }
    }
  }
}

#ifdef JITRUN_BOUNDSCHECK
inline constexpr bool runs_singly = true;
inline long& iteration_slot() {
  __shared__ long iterations[abi::gpu::block_size];
  return iterations[threadIdx.x];
}
inline long current_iteration() { return iteration_slot(); }
#else
inline constexpr bool runs_singly = false;
#endif

// One thread's iterations. Each binding is a local of its own, so that a reduced array, which needs
// memory, does not drag the others out of registers.
template <class Job, class... B>
JITRUN_INLINE void run_share(Job& job, const abi::gpu::Grid& grid, B... binding) {
  const int64_t worker = blockIdx.x * int64_t{abi::gpu::block_size} + threadIdx.x;
  if (worker < grid.workers) {
    if constexpr (!runs_singly && Job::packet_size() != 0)
      run_packets(job, grid, worker, binding...);
    if constexpr (!runs_singly && Job::takes_strips()) run_strips(job, grid, worker, binding...);
#pragma unroll 1
    for (int64_t k = grid.first + worker; k < grid.last; k += grid.workers) {
#ifdef JITRUN_BOUNDSCHECK
      iteration_slot() = k;
#endif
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
__global__ void kernel(Job job, abi::gpu::Grid grid, Element* __restrict__... data) {
  with_data(job.bindings, data...).unpack([&](auto&... binding) JITRUN_INLINE {
    run_share(job, grid, binding...);
  });
}

/// Naming the kernel makes NVRTC emit it, for the host half to launch. A call that is reached on
/// the GPU comes from within another parallel loop, and runs there and then.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool, Body body, B... binding) {
  using Job = GpuJob<Cost, Streams, Space, Body, B...>;
  (void)&kernel<Id, sizeof(Job), Body, Job, typename B::Element...>;
  for (int64_t k = 0; k < space.count; ++k) space.at(k, body, binding.original()...);
}

}  // namespace jitrun::detail
