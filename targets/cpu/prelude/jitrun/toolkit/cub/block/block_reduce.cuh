// cub::BlockReduce. The result is for the block's first thread.
#pragma once

#include <cub/warp/warp_reduce.cuh>

namespace cub {

// All three are done the same way.
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1,
          int Architecture = 0>
class BlockReduce : public jitrun::device::UsesStorage<T[(X * Y * Z + 31) / 32]> {
 public:
  using BlockReduce::UsesStorage::UsesStorage;
  JITRUN_INLINE BlockReduce() : BlockReduce(BlockReduce::template storage_of<BlockReduce>()) {}

  JITRUN_INLINE T Reduce(T value, auto op, int count = X * Y * Z) {
    count = min(count, X * Y * Z);
    T total = jitrun::device::fold_warps(value, op, count, this->shared_).total;
    if (jitrun::device::thread_rank() == 0) {
      for (int warp = 1; warp * 32 < count; ++warp) total = op(total, this->shared_[warp]);
    }
    return total;
  }

  template <int Items>
  JITRUN_INLINE T Reduce(const T (&items)[Items], auto op) {
    return Reduce(jitrun::device::fold_items(items, Items, op), op);
  }

  JITRUN_INLINE T Sum(const auto& items, auto... count) {
    return Reduce(items, cub::Sum(), count...);
  }
};

}  // namespace cub
