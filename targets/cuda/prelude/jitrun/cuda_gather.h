// Gathered arrays on a GPU. A block updates copies in its shared memory, as many as fit, so that
// few of its threads contend for one element.
#pragma once

#include <jitrun/cuda_reduce.h>

namespace jitrun::detail {

JITRUN_INLINE inline char* block_copy(const abi::gpu::Grid& grid, int number) {
  extern __shared__ __align__(8) char jitrun_copies[];
  return jitrun_copies + number * grid.copy_pitch;
}

JITRUN_INLINE inline char* my_copy(const abi::gpu::Grid& grid) {
  return block_copy(grid, thread_in_block() & (grid.copies - 1));
}

struct FillCopies {
  const abi::gpu::Grid& grid;

  template <class... B>
  JITRUN_INLINE void operator()(const B&... binding) const {
    (fill(binding), ...);
    __syncthreads();
  }
  template <class B>
  JITRUN_INLINE void fill(const B& array) const {
    if constexpr (B::gathers) {
      const int sharers = abi::gpu::block_size / grid.copies;
      for (int k = thread_in_block() / grid.copies; k < array.count; k += sharers)
        array.part_of(my_copy(grid))[k] = B::neutral();
    }
  }
};

struct ApplyCopies {
  const abi::gpu::Grid& grid;

  template <class... B>
  JITRUN_INLINE void operator()(const B&... binding) const {
    __syncthreads();
    (apply(binding), ...);
  }
  template <class B>
  JITRUN_INLINE void apply(const B& array) const {
    if constexpr (B::gathers) {
      for (int k = thread_in_block(); k < array.count; k += abi::gpu::block_size) {
        auto total = B::neutral();
        for (int copy = 0; copy < grid.copies; ++copy)
          total = B::Operator::apply(total, array.part_of(block_copy(grid, copy))[k]);
        array.apply(k, total);
      }
    }
  }
};

}  // namespace jitrun::detail
