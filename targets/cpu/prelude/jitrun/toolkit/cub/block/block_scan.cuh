// cub::BlockScan. `Items` is a T or an array of them. The optional last argument is either a T,
// which receives the block's total, or a function from that total to the value that precedes the
// block.
#pragma once

#include <cub/warp/warp_scan.cuh>

namespace cub {

// All three are done the same way.
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1,
          int Architecture = 0>
class BlockScan : public jitrun::device::UsesStorage<T[(X * Y * Z + 31) / 32 + 1]> {
  using Prefix = jitrun::device::Maybe<T>;
  template <class Items>
  using Input = const jitrun::detail::NonDeduced<Items>&;

 public:
  using BlockScan::UsesStorage::UsesStorage;
  JITRUN_INLINE BlockScan() : BlockScan(BlockScan::template storage_of<BlockScan>()) {}

  template <class Items, jitrun::device::Operator<T> Op>
  JITRUN_INLINE void InclusiveScan(Input<Items> in, Items& out, Op op, auto&... last) {
    scan<true>(in, out, op, {*items_of(in), false}, last...);
  }
  template <class Items, jitrun::device::Operator<T> Op>
  JITRUN_INLINE void InclusiveScan(Input<Items> in, Items& out, T initial, Op op, auto&... last) {
    scan<true>(in, out, op, {initial, true}, last...);
  }
  template <class Items, jitrun::device::Operator<T> Op>
  JITRUN_INLINE void ExclusiveScan(Input<Items> in, Items& out, Op op, auto&... last) {
    scan<false>(in, out, op, {*items_of(in), false}, last...);
  }
  template <class Items, jitrun::device::Operator<T> Op>
  JITRUN_INLINE void ExclusiveScan(Input<Items> in, Items& out, T initial, Op op, auto&... last) {
    scan<false>(in, out, op, {initial, true}, last...);
  }
  template <class Items>
  JITRUN_INLINE void InclusiveSum(Input<Items> in, Items& out, auto&... last) {
    InclusiveScan(in, out, Sum(), last...);
  }
  template <class Items>
  JITRUN_INLINE void ExclusiveSum(Input<Items> in, Items& out, auto&... last) {
    ExclusiveScan(in, out, T{}, Sum(), last...);
  }

 private:
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;

  template <class Items>
  JITRUN_INLINE static auto* items_of(Items& items) {
    if constexpr (__is_array(Items))
      return +items;
    else
      return &items;
  }

  template <bool Inclusive, class Items>
  JITRUN_INLINE void scan(const Items& in, Items& out, auto op, Prefix prefix, auto&... last) {
    using namespace jitrun::device;
    constexpr int count = sizeof(Items) / sizeof(T);
    const Prefix in_warp =
        fold_warps(fold_items(items_of(in), count, op), op, threads, this->shared_).before;
    (exchange(fold_items(this->shared_, warps, op), prefix, last), ...);

    for (int warp = 0; warp < thread_rank() / 32; ++warp)
      prefix = {prefix.then(this->shared_[warp], op), true};
    if (in_warp.present) prefix = {prefix.then(in_warp.value, op), true};
    for (int k = 0; k < count; ++k) {
      const T through = prefix.then(items_of(in)[k], op);
      items_of(out)[k] = Inclusive ? through : prefix.value;
      prefix = {through, true};
    }
  }

  JITRUN_INLINE void exchange(const T& total, Prefix&, T& receiver) { receiver = total; }

  // The whole first warp calls the function, and its first lane's answer counts.
  JITRUN_INLINE void exchange(const T& total, Prefix& prefix, auto& function) {
    if (jitrun::device::thread_rank() < 32) {
      const T answer = function(total);
      if (jitrun::device::lane() == 0) this->shared_[warps] = answer;
    }
    __syncthreads();
    prefix = {this->shared_[warps], true};
  }
};

}  // namespace cub
