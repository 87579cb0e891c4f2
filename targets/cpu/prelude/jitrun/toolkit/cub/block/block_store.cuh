// cub::BlockStore. The CPU gains nothing from a transposition, so each thread writes its own items.
#pragma once

#include <jitrun/device/cub_base.h>

namespace cub {

enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED,
};

template <class T, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1,
          int Z = 1, int Architecture = 0>
struct BlockStore {
  struct TempStorage {};

  BlockStore() = default;
  JITRUN_INLINE explicit BlockStore(TempStorage&) {}

  JITRUN_INLINE void Store(auto to, const T (&items)[Items], int count = INT_MAX) {
    // On the GPU, a transposition has a barrier, which lets a kernel store where it has just
    // loaded.
    if constexpr (Algorithm == BLOCK_STORE_TRANSPOSE) __syncthreads();
    if constexpr (Algorithm > BLOCK_STORE_TRANSPOSE) __syncwarp();
    for (int k = 0; k < Items; ++k) {
      const int at =
          jitrun::device::place_of_item<Algorithm == BLOCK_STORE_STRIPED, X * Y * Z, Items>(k);
      if (at < count) to[at] = items[k];
    }
  }
};

}  // namespace cub
