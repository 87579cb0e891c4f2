// Scans, select and sorts on a GPU. In the first two, each block takes one stretch of the array,
// tile by tile, twice: once to learn what the stretch adds, and once to write it where the earlier
// ones end. No block waits for another, so a floating-point scan has the same bits on every run.
//
// Both halves read this. The kernels' code is in <jitrun/cuda_block_algorithms.h>.
#pragma once

#include <jitrun/algorithms/serial.h>

namespace jitrun::detail {

/// How an array is dealt out to blocks.
struct Stretches {
  static constexpr int most = 4 * abi::gpu::block_size;
  static constexpr int64_t unit = 16 * abi::gpu::block_size;  // Every tile's size divides it.

  int64_t size, length;

  JITRUN_INLINE explicit Stretches(int64_t size)
      : size(size), length((size + most * unit - 1) / (most * unit) * unit) {}
  JITRUN_INLINE int64_t count() const { return (size + length - 1) / length; }
};

template <bool Writes, class S, class T, class F>
struct ScanStretch {
  Stretches stretches;
  ndarray<const S> in;
  ndarray<T> out, totals;
  Maybe<T> start;
  F f;

  void operator()();
};

template <bool Writes, class T, class F>
struct SelectStretch {
  Stretches stretches;
  ndarray<const T> x;
  ndarray<T> kept;
  ndarray<int64_t> counts;
  F keeps;

  void operator()();
};

/// totals(place, digit) gains the keys that have that digit there.
template <class K>
struct CountDigits {
  Stretches stretches;
  ndarray<K> keys;
  ndarray<uint64_t, 2> totals;

  void operator()();
};

/// One pass of a sort. Each block takes the next tile, and learns from those before it where its
/// keys go. This is Adinets and Merrill's "Onesweep" (2022).
template <class K, class V>
struct ScatterByDigit {
  static constexpr int resident_blocks = 2;
  // The larger the tile, the longer the runs that it stores. This takes up to 40 KiB.
  static constexpr int widest = std::max(sizeof(K), sizeof(V));
  static constexpr int tile = std::max(1, std::min(32, 160 / widest)) * abi::gpu::block_size;

  ndarray<K> from_keys, to_keys;
  ndarray<V> from_values, to_values;
  ndarray<uint64_t> totals;       ///< Of each digit.
  ndarray<uint64_t, 2> progress;  ///< For each tile and digit. See look_back().
  uint64_t* tiles_taken;
  int place;

  void operator()();
};

#ifdef __CUDACC_RTC__
inline constexpr bool is_on_gpu = true;
#else
inline constexpr bool is_on_gpu = false;
#endif

template <class S, class T, class F>
void scan_on_target(ndarray<const S> in, ndarray<T> out, F f, Maybe<T> start, Caller caller) {
  if (is_on_gpu) return scan_serially(in, out, f, start);
  const Stretches stretches(in.size());
  const auto totals = opaque::allocate<T>({stretches.count()}, caller);
  if (stretches.count() > 1)
    run_blocks<scan_loop>(stretches.count() - 1,
                          ScanStretch<false, S, T, F>{stretches, in, out, totals, start, f});
  run_blocks<scan_loop>(stretches.count(),
                        ScanStretch<true, S, T, F>{stretches, in, out, totals, start, f});
}

// The host waits for the counts, since it must know the result's size.
template <class T, class F>
array<T> select_on_target(ndarray<const T> x, F keeps, Caller caller) {
  const Stretches stretches(x.size());
  const auto counts = opaque::allocate<int64_t>({stretches.count()}, caller);
  run_blocks<select_loop>(stretches.count(),
                          SelectStretch<false, T, F>{stretches, x, {}, counts, keeps});
  int64_t total = 0;
  for (const int64_t count : counts) total += count;
  array<T> kept = opaque::allocate<T>({total}, caller);
  run_blocks<select_loop>(stretches.count(),
                          SelectStretch<true, T, F>{stretches, x, kept, counts, keeps});
  return kept;
}

/// A radix sort, from the least significant byte.
template <class K, class V>
void sort_on_target(ndarray<K> keys, ndarray<V> values, Caller caller) {
  if (is_on_gpu) return InPlaceSort<K, V>(keys, values).run();
  using Scatter = ScatterByDigit<K, V>;
  constexpr int places = digit_count<K>;
  const int64_t tiles = (keys.size() + Scatter::tile - 1) / Scatter::tile;
  // Its rows are the totals of each place, the tiles that each pass has taken, and each tile's.
  const auto counts = opaque::zeros<uint64_t, 2>({places + 1 + tiles, radix}, caller);
  const auto progress =
      Views::packed<uint64_t>(counts.data() + (places + 1) * radix, {tiles, radix});
  const Stretches stretches(keys.size());
  run_blocks<sort_loop>(stretches.count(), CountDigits<K>{stretches, keys, counts});
  SortBuffers<K, V> buffers(keys, values, caller);
  for (int place = 0; place < places; ++place) {
    run_blocks<sort_loop>(
        tiles, Scatter{buffers.from_keys, buffers.to_keys, buffers.from_values, buffers.to_values,
                       counts[place], progress, counts[places].data() + place, place});
    buffers.end_pass();
  }
  buffers.finish();
}

}  // namespace jitrun::detail

#ifdef __CUDACC_RTC__
#include <jitrun/cuda_block_algorithms.h>
#endif
