// Rows that their iterations read again and again. If a warp's threads each walk a row of their
// own, every load of theirs touches 32 cache lines. So the warp first copies its rows to shared
// memory, an odd number of words apart, where such a load touches each bank once.
#pragma once

#include <jitrun/cuda_gather.h>

namespace jitrun::detail {

/// What the body gets for a binding, once the warp has staged the `count` rows from `first` on.
template <class B>
JITRUN_INLINE decltype(auto) with_rows_staged(B& binding, const abi::gpu::Grid&, int64_t, int) {
  return binding.bind(binding.data());
}
template <class T>
JITRUN_INLINE ndarray<T, 2> with_rows_staged(Reread<T>& binding, const abi::gpu::Grid& grid,
                                             int64_t first, int count) {
  using abi::gpu::warp_size;
  using Element = value_t<T>;
  const int lane = threadIdx.x % warp_size, width = binding.view.shape(1);
  const auto row = [&](int k) JITRUN_INLINE {
    return reinterpret_cast<Element*>(block_copy(grid, threadIdx.x - lane + k) + binding.offset);
  };
  // The loop may well have iterations beyond the matrix, which do not touch it.
  const int begin = max(min(-first, count), 0),
            end = max(min(binding.view.shape(0) - first, count), 0);
  __syncwarp();
  for (int column = lane; column < width; column += warp_size) {
#pragma unroll 8
    for (int k = begin; k < end; ++k) row(k)[column] = binding.view(first + k, column);
  }
  __syncwarp();
  return Arrays::with_every_row_at(binding.view, row(lane));
}

}  // namespace jitrun::detail
