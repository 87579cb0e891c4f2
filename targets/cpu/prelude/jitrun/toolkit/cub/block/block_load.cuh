// cub::BlockLoad. The CPU gains nothing from a transposition, so each thread reads its own items.
#pragma once

#include <jitrun/device/cub_base.h>

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};

template <class T, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1, int Architecture = 0>
struct BlockLoad {
  struct TempStorage {};

  BlockLoad() = default;
  JITRUN_INLINE explicit BlockLoad(TempStorage&) {}

  // Items past `count` get the filler, if there is one.
  JITRUN_INLINE void Load(auto from, T (&items)[Items], int count = INT_MAX, auto... filler) {
    for (int k = 0; k < Items; ++k) {
      const int at =
          jitrun::device::place_of_item<Algorithm == BLOCK_LOAD_STRIPED, X * Y * Z, Items>(k);
      ((items[k] = filler), ...);
      if (at < count) items[k] = from[at];
    }
  }
};

}  // namespace cub
