// Combines the threads' private numbers on the GPU, in an order that depends on the grid alone.
#pragma once

#include <jitrun/cuda_job.h>

namespace jitrun::detail {

/// Of a block that has all its threads, in whatever shape.
JITRUN_INLINE inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

template <class T>
JITRUN_INLINE abi::Cell to_cell(const T& value) {
  abi::Cell cell{};
  memcpy(&cell, &value, sizeof(T));
  return cell;
}

template <class T>
JITRUN_INLINE T from_cell(const abi::Cell& cell) {
  T value;
  memcpy(&value, &cell, sizeof(T));
  return value;
}

// Lane 0 gets the result for the first `Lanes` lanes.
template <int Lanes, class Op, class T>
JITRUN_INLINE T reduce_warp(Op op, T value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    abi::Cell cell = to_cell(value);
#pragma unroll
    for (int k = 0; k < (sizeof(T) + 3) / 4; ++k) {
      cell.words[k] = __shfl_down_sync(~0U, cell.words[k], distance);
    }
    value = op.apply(value, from_cell<T>(cell));
  }
  return value;
}

// Thread 0 gets the result.
template <class Op, class T>
T reduce_block(Op op, T value) {
  constexpr int warps = abi::gpu::block_size / 32;
  __shared__ abi::Cell of_warp[warps];
  value = reduce_warp<32>(op, value);
  __syncthreads();
  if (thread_in_block() % 32 == 0) of_warp[thread_in_block() / 32] = to_cell(value);
  __syncthreads();
  return reduce_warp<warps>(op, from_cell<T>(of_warp[thread_in_block() % warps]));
}

/// Each block publishes its totals, and the last to do so combines them all.
template <class... B>
JITRUN_INLINE void reduce_grid(const abi::gpu::Grid& grid, B&... binding) {
  abi::Cell* partials = grid.partials;
  const auto publish = [&](auto op, auto&, auto& own) JITRUN_INLINE {
    const auto total = reduce_block(op, own);
    if (thread_in_block() == 0) partials[blockIdx.x] = to_cell(total);
    partials += gridDim.x;
  };
  for_each_reduced(publish, binding...);

  bool last = false;
  if (thread_in_block() == 0) {
    __threadfence();
    last = atomicInc(grid.finished_blocks, gridDim.x - 1) == gridDim.x - 1;  // Wraps to 0.
    __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;

  partials = grid.partials;
  abi::Cell* totals = grid.totals;
  const auto combine = [&]<class T>(auto op, T&, T& own) JITRUN_INLINE {
    // Operators that start from a value, not from an identity, may see one twice.
    T total = op.start(own);
    for (unsigned block = thread_in_block(); block < gridDim.x; block += abi::gpu::block_size) {
      const uint4 words = __ldcg(reinterpret_cast<const uint4*>(partials + block));
      total = op.apply(total, from_cell<T>({words.x, words.y, words.z, words.w}));
    }
    total = reduce_block(op, total);
    if (thread_in_block() == 0) *totals = to_cell(total);
    partials += gridDim.x;
    ++totals;
  };
  for_each_reduced(combine, binding...);
}

}  // namespace jitrun::detail
