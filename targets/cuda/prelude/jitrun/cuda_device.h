// The prelude of a cuda function's device half: the kernels of each parallel loop.
#pragma once

#include <jitrun/cuda_gather.h>
#include <jitrun/cuda_ordered_sum.h>
#include <jitrun/cuda_staging.h>
#include <jitrun/cuda_tiles.h>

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

// A GPU divides 32-bit numbers several times faster.
JITRUN_INLINE inline int64_t line_of(int64_t strip, const abi::gpu::Grid& grid) {
  return grid.strips >> 32 == 0 ? uint32_t(strip) / uint32_t(grid.strips_per_line)
                                : strip / grid.strips_per_line;
}

template <class Job, class... B>
JITRUN_INLINE void run_strips(Job& job, const abi::gpu::Grid& grid, int64_t worker, B&... binding) {
  using abi::gpu::strip_size, abi::gpu::warp_size;
  const auto& inner = innermost(job.space);
#pragma unroll 1
  for (int64_t s = worker / warp_size; s < grid.strips; s += grid.workers / warp_size) {
    const int64_t row = job.space.depth == 1 ? 0 : line_of(s, grid);
    const int64_t start = (s - row * grid.strips_per_line) * strip_size;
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

// Consecutive warps take patches that lie one below the other.
template <class Job, class... B>
JITRUN_INLINE void run_patches(Job& job, const abi::gpu::Grid& grid, int64_t worker,
                               B&... binding) {
  using abi::gpu::strip_size, abi::gpu::warp_size;
  constexpr int height = decltype(job.space)::lanes_across, width = strip_size / height;
  constexpr int step = warp_size / height;
  const auto& inner = job.space.inner;
#pragma unroll 1
  for (int64_t s = worker / warp_size; s < grid.strips; s += grid.workers / warp_size) {
    const int64_t line = line_of(s, grid), start = line * width;
    const int64_t row = (s - line * grid.strips_per_line) * height + threadIdx.x % height;
    const int64_t column = start + threadIdx.x % warp_size / height;
    if (row >= job.space.outer.count) continue;
    if (start + width <= inner.count) {
      const auto first = inner.index(column);
#pragma unroll
      for (int k = 0; k < width; k += step)
        in_row(job.space, row, job.body, first + k, binding.bind(binding.data())...);
    } else {
#pragma unroll 1
      for (int64_t k = column; k < inner.count; k += step)
        in_row(job.space, row, job.body, inner.index(k), binding.bind(binding.data())...);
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

template <class Job, class... B>
JITRUN_INLINE void run_alone(Job& job, const abi::gpu::Grid& grid, B&... binding) {
  const int64_t worker = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (worker >= grid.workers) return;
  if constexpr (!runs_singly && Job::packet_size() != 0) run_packets(job, grid, worker, binding...);
  if constexpr (!runs_singly && Job::takes_strips()) {
    if constexpr (decltype(job.space)::lanes_across != 0) {
      run_patches(job, grid, worker, binding...);
    } else {
      run_strips(job, grid, worker, binding...);
    }
  }
#pragma unroll 1
  for (int64_t k = grid.first + worker; k < grid.last; k += grid.workers) {
#ifdef JITRUN_BOUNDSCHECK
    iteration_slot() = k;
#endif
    job.space.at(k, job.body, binding.bind(binding.data())...);
  }
}

template <class Job, class... B>
JITRUN_INLINE void run_with_staged_rows(Job& job, const abi::gpu::Grid& grid, B&... binding) {
  using abi::gpu::warp_size;
  const int lane = threadIdx.x % warp_size;
  int64_t start = grid.first + blockIdx.x * int64_t{blockDim.x} + threadIdx.x - lane;
#pragma unroll 1
  for (; start < grid.last; start += grid.workers) {
    const int count = min(grid.last - start, warp_size);
    const auto iteration = [&](auto&&... bound) JITRUN_INLINE {
      if (lane < count) job.space.at(start + lane, job.body, bound...);
    };
    iteration(with_rows_staged(binding, grid, job.space.index(start), count)...);
  }
}

// Only where the threads of a block end together does a team take several iterations.
template <bool EndTogether, class Job, class... B>
JITRUN_INLINE void run_in_team(Job& job, const abi::gpu::Grid& grid, B&... binding) {
  int64_t k =
      grid.first + (int64_t{blockIdx.x} * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x;
  if constexpr (EndTogether) {
    __builtin_assume(gridDim.y == 1);
#pragma unroll 1
    for (; k < grid.last; k += grid.workers)
      job.space.at(k, job.body, binding.bind(binding.data())...);
    // Each thread of the team has the same numbers.
    const auto restart = [](auto op, auto&, auto& own) JITRUN_INLINE { own = op.start(own); };
    if (!team::leads()) for_each_reduced(restart, binding...);
  } else {
    if (k >= grid.last) end_thread();  // The block's other teams must not wait for this one.
    team::assemble(grid, Job::shares_memory);
    job.space.at(k, job.body, binding.bind(binding.data())...);
  }
}

// One thread's iterations. Each binding is a local of its own, so that a reduced array, which needs
// memory, does not drag the others out of registers.
template <int Variant, class Job, class... B>
JITRUN_INLINE void run_share(Job& job, const abi::gpu::Grid& grid, B... binding) {
  if constexpr ((Variant & abi::gpu::in_teams) != 0) {
    __builtin_assume(team::size() > 1);
    run_in_team<Job::reduces || (Variant & abi::gpu::in_copies) != 0>(job, grid, binding...);
  } else if constexpr (Variant == abi::gpu::with_staged_rows) {
    team::assume_none();
    run_with_staged_rows(job, grid, binding...);
  } else {
    team::assume_none();
    run_alone(job, grid, binding...);
  }
  if constexpr (Job::reduces) reduce_grid(grid, binding...);
}

// The binding that a kernel's body gets. __restrict__ would let a write cross a team's barrier.
template <int Variant, class Job, class B>
JITRUN_INLINE auto rebound(const B& binding, const abi::gpu::Grid& grid,
                           typename B::Element* data) {
  using Element = typename B::Element;
  constexpr bool is_shared =
      (Variant & abi::gpu::in_teams) != 0 && Job::shares_memory && !is_same<Element, const Element>;
  if constexpr (B::gathers && (Variant & abi::gpu::in_copies) != 0) {
    return distinct(binding.bind(data_in(my_copy(grid), binding)));
  } else if constexpr (B::rereads) {
    B restricted = binding;
    restricted.view = binding.bind(data);
    return restricted;
  } else if constexpr (B::reduces || is_shared) {
    return binding;
  } else {
    return distinct(binding.bind(data));
  }
}

template <int Variant, class Job>
JITRUN_INLINE Pack<> with_data(const Pack<>&, const abi::gpu::Grid&) {
  return {};
}
template <int Variant, class Job, class First, class... Rest, class... Element>
JITRUN_INLINE auto with_data(const Pack<First, Rest...>& bindings, const abi::gpu::Grid& grid,
                             typename First::Element* data, Element*... others) {
  return prepend(rebound<Variant, Job>(bindings.first, grid, data),
                 with_data<Variant, Job>(bindings.rest, grid, others...));
}

// In a graph, a small plain kernel starts while the one before it still runs, which hides much of
// the time that starting takes. The compiler could move a load through a __restrict__ pointer above
// this, but not out of the loops in run_alone().
JITRUN_INLINE inline void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
}

namespace kernels {

/// How many blocks the compiler should make room for, or 0 to leave that to it. An ordered sum has
/// few threads, so each needs the registers for many loads at once.
template <int Variant, class Job>
inline constexpr int least_blocks =
    (Variant & abi::gpu::in_teams) != 0 && decltype(Job::space)::has_ordered_sums ? 4 : 0;

// The distinct arrays' pointers are parameters of their own, because only there does NVRTC honour
// __restrict__, without which it cannot merge a packet's accesses into one.
template <int Id, int Variant, size_t JobSize, class Body, class Job, class... Element>
__global__ void __launch_bounds__(least_blocks<Variant, Job> != 0 ? abi::gpu::block_size : 0,
                                  least_blocks<Variant, Job>)
    loop(Job job, abi::gpu::Grid grid, Element* __restrict__... data) {
  if constexpr (Variant == 0 && !Job::reduces) await_earlier_kernel();
  constexpr bool gathers = (Variant & abi::gpu::in_copies) != 0;
  if constexpr (gathers) job.bindings.unpack(FillCopies{grid});
  with_data<Variant, Job>(job.bindings, grid, data...).unpack([&](auto&... binding) JITRUN_INLINE {
    run_share<Variant>(job, grid, binding...);
  });
  if constexpr (gathers) job.bindings.unpack(ApplyCopies{grid});
}

/// How many blocks should fit on a multiprocessor, which limits their registers.
template <class Body>
inline constexpr int resident_blocks = 0;
template <class Body>
  requires requires { Body::resident_blocks; }
inline constexpr int resident_blocks<Body> = Body::resident_blocks;

template <int Id, int Variant, size_t JobSize, class Body, class Job>
__global__ void __launch_bounds__(abi::gpu::block_size, resident_blocks<Body>) blocks(Job job) {
  job.body();
}

}  // namespace kernels

template <int Id, class Body>
void run_blocks(int64_t, Body) {
  (void)&kernels::blocks<Id, abi::gpu::whole_blocks, sizeof(BlockJob<Body>), Body, BlockJob<Body>>;
}

template <int Id, int Variant, class Body, class Job, class... Element>
void name_kernels() {
  if constexpr (Job::has(Variant))
    (void)&kernels::loop<Id, Variant, sizeof(Job), Body, Job, Element...>;
  if constexpr (Variant > 0) name_kernels<Id, Variant - 1, Body, Job, Element...>();
}

/// Naming the kernels makes NVRTC emit them, for the host half to launch. A call that is reached on
/// the GPU comes from within another parallel loop, and runs there and then.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool, Body body, B... binding) {
  using Job = GpuJob<Cost, Streams, Space, Body, B...>;
  name_kernels<Id, abi::gpu::with_staged_rows, Body, Job, typename B::Element...>();
  for (int64_t k = 0; k < space.count; ++k) space.at(k, body, binding.original()...);
}

}  // namespace jitrun::detail
