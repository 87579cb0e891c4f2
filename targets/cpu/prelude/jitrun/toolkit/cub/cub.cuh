// The parts of CUB that the CPU has, and errors for its other block and warp algorithms.
#pragma once

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

namespace cub {

#define JITRUN_ALGORITHM(name)              \
  template <class T, auto... Sizes>         \
  struct JITRUN_LACKS("cub::" #name) name { \
    struct TempStorage {};                  \
  };

JITRUN_ALGORITHM(BlockAdjacentDifference)
JITRUN_ALGORITHM(BlockDiscontinuity)
JITRUN_ALGORITHM(BlockExchange)
JITRUN_ALGORITHM(BlockHistogram)
JITRUN_ALGORITHM(BlockMergeSort)
JITRUN_ALGORITHM(BlockRadixSort)
JITRUN_ALGORITHM(WarpExchange)
JITRUN_ALGORITHM(WarpLoad)
JITRUN_ALGORITHM(WarpMergeSort)
JITRUN_ALGORITHM(WarpStore)

#undef JITRUN_ALGORITHM

}  // namespace cub
