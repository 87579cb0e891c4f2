// What one block does in each kernel of <jitrun/cuda_algorithms.h>.
#pragma once

namespace jitrun::detail {
namespace block {

using abi::gpu::block_size, abi::gpu::warp_size;
inline constexpr int warps = block_size / warp_size;

JITRUN_INLINE inline int lane() { return threadIdx.x % warp_size; }
JITRUN_INLINE inline int warp() { return threadIdx.x / warp_size; }
JITRUN_INLINE inline unsigned earlier_lanes() { return (1U << lane()) - 1; }

JITRUN_INLINE inline int64_t first_of(const Stretches& all) { return blockIdx.x * all.length; }
JITRUN_INLINE inline int64_t end_of(const Stretches& all) {
  return min(first_of(all) + all.length, all.size);
}

/// Shared memory for values that need not have a default constructor.
template <class T, int Count, class Purpose>
JITRUN_INLINE T* shared() {
  __shared__ __align__(alignof(T)) char bytes[Count * sizeof(T)];
  return reinterpret_cast<T*>(bytes);
}

template <class T>
JITRUN_INLINE T shuffle_up(T value, int distance) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_up_sync(~0U, word, distance);
  memcpy(&value, words, sizeof(T));
  return value;
}

/// Returns `running` combined with the values of the threads before this one, and then advances
/// `running` over those of all the first `live` threads.
template <class T, class F>
JITRUN_INLINE Maybe<T> scan(T value, int live, F& f, Maybe<T>& running) {
  T* const of_warp = shared<T, warps, struct WarpTotals>();
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane() >= distance && threadIdx.x < live) value = f(earlier, value);
  }
  const T earlier = shuffle_up(value, 1);
  __syncthreads();
  if (threadIdx.x == min(warp() * warp_size + warp_size, live) - 1) of_warp[warp()] = value;
  __syncthreads();
  Maybe<T> before = running;
#pragma unroll
  for (int k = 0; k < warps; ++k) {
    if (k == warp()) before = running;
    if (k * warp_size < live) running = Maybe<T>(running.then(f, of_warp[k]));
  }
  return lane() == 0 || threadIdx.x >= live ? before : Maybe<T>(before.then(f, earlier));
}

/// Advances `running` over the first `count` items, which are at most Stretches::most.
template <class T, class F>
JITRUN_INLINE void fold(ndarray<T> items, int count, F& f, Maybe<T>& running) {
#pragma unroll 1
  for (int first = 0; first < count; first += block_size)
    scan(items[min(first + threadIdx.x, count - 1)], min(count - first, block_size), f, running);
}

struct Sum {
  template <class T>
  JITRUN_INLINE T operator()(T a, T b) const {
    return a + b;
  }
};

/// Of the threads before this one. `total` gains that of all.
template <class T>
JITRUN_INLINE T exclusive_sum(T value, T& total) {
  Sum sum;
  Maybe<T> running(total);
  const T before = scan(value, block_size, sum, running).value;
  total = running.value;
  return before;
}

/// How many items of a tile each thread takes.
template <class T>
inline constexpr int items_each = sizeof(T) <= 4    ? 16
                                  : sizeof(T) <= 8  ? 8
                                  : sizeof(T) <= 16 ? 4
                                                    : 1;

}  // namespace block

// A thread scans a few neighbouring items. They pass through shared memory, so that the warp's
// loads and stores are still side by side.
template <bool Writes, class S, class T, class F>
void ScanStretch<Writes, S, T, F>::operator()() {
  using namespace block;
  constexpr int each = items_each<T>, tile = each * block_size;
  const auto padded = [](int k) { return k + k / each; };
  T* const items = shared<T, tile + block_size, struct Tile>();
  T* const mine = items + padded(threadIdx.x * each);
  Maybe<T> running;
  if constexpr (Writes) fold(totals, blockIdx.x, f, running = start);
  for (int64_t first = first_of(stretches); first < end_of(stretches); first += tile) {
    const int count = min(end_of(stretches) - first, tile), own = count - threadIdx.x * each;
#pragma unroll
    for (int n = 0; n < each; ++n) {
      const int k = n * block_size + threadIdx.x;
      items[padded(k)] = converted<T>(in[first + min(k, count - 1)]);
    }
    __syncthreads();
    T total = mine[0];
#pragma unroll
    for (int n = 1; n < each; ++n) {
      if (n < own) total = f(total, mine[n]);
    }
    Maybe<T> before = scan(total, (count + each - 1) / each, f, running);
    if constexpr (Writes) {
#pragma unroll
      for (int n = 0; n < each; ++n) {
        if (n >= own) break;
        const T next = before.then(f, mine[n]);
        mine[n] = start.exists ? before.value : next;
        before = Maybe<T>(next);
      }
      __syncthreads();
#pragma unroll
      for (int n = 0; n < each; ++n) {
        const int k = n * block_size + threadIdx.x;
        if (k < count) out[first + k] = items[padded(k)];
      }
    }
  }
  if (!Writes && threadIdx.x == 0) totals[blockIdx.x] = running.value;
}

// Each warp takes a run of the tile, and ranks what it keeps by ballots.
template <bool Writes, class T, class F>
void SelectStretch<Writes, T, F>::operator()() {
  using namespace block;
  constexpr int each = items_each<T>, tile = each * block_size;
  int64_t next = 0, count = 0;
  if constexpr (Writes) {
    for (int k = threadIdx.x; k < blockIdx.x; k += block_size) count += counts[k];
    exclusive_sum(count, next);
  }
  for (int64_t first = first_of(stretches); first < end_of(stretches); first += tile) {
    const int64_t start = first + warp() * each * warp_size + lane();
    Maybe<T> items[each];
    unsigned ballots[each];
    int own = 0;
#pragma unroll
    for (int n = 0; n < each; ++n)
      items[n] = Maybe<T>(canonical(x[min(start + n * warp_size, x.size() - 1)]));
#pragma unroll
    for (int n = 0; n < each; ++n) {
      const bool is_kept = start + n * warp_size < x.size() && keeps(items[n].value);
      own += __popc(ballots[n] = __ballot_sync(~0U, is_kept));
    }
    if constexpr (Writes) {
      int total = 0;
      int64_t to = next + exclusive_sum(lane() == warp_size - 1 ? own : 0, total);
#pragma unroll
      for (int n = 0; n < each; to += __popc(ballots[n++])) {
        if (ballots[n] >> lane() & 1)
          kept[to + __popc(ballots[n] & earlier_lanes())] = items[n].value;
      }
      next += total;
    } else if (lane() == 0) {
      count += own;
    }
  }
  if constexpr (!Writes) {
    exclusive_sum(count, next);
    if (threadIdx.x == 0) counts[blockIdx.x] = next;
  }
}

static_assert(radix == abi::gpu::block_size, "a thread looks after one digit");

template <class K>
void CountDigits<K>::operator()() {
  using namespace block;
  constexpr int each = items_each<K>;
  __shared__ unsigned of_warp[warps][radix];
  for (auto& own : of_warp) own[threadIdx.x] = 0;
  __syncthreads();
  const int64_t end = end_of(stretches);
  for (int64_t k = first_of(stretches) + threadIdx.x; k < end; k += each * block_size) {
    unsigned digits[each];
#pragma unroll
    for (int n = 0; n < each; ++n)
      digits[n] = digit_of(keys[min(k + n * block_size, end - 1)], place);
#pragma unroll
    for (int n = 0; n < each; ++n) {
      if (k + n * block_size < end) atomicAdd(&of_warp[warp()][digits[n]], 1);
    }
  }
  __syncthreads();
  int64_t total = 0;
  for (const auto& own : of_warp) total += own[threadIdx.x];
  counts(threadIdx.x, blockIdx.x) = total;
}

template <class Count>
void PlaceDigits<Count>::operator()() {
  const ndarray<Count> row = counts[blockIdx.x];
  const int stretches = row.size() - 1;
  Count total = 0;
  for (int first = 0; first < stretches; first += block::block_size) {
    const int k = first + threadIdx.x;
    const Count before = block::exclusive_sum(k < stretches ? row[k] : 0, total);
    if (k < stretches) row[k] = before;
  }
  if (threadIdx.x == 0) row[stretches] = total;
}

// A tile is first sorted by the digit in shared memory, so that neighbours store side by side.
template <class K, class V>
void ScatterByDigit<K, V>::operator()() {
  using namespace block;
  constexpr bool has_values = !is_same<V, NoValue>;
  constexpr int each = tile / block_size;
  __shared__ __align__(16) char staged[tile * widest];
  __shared__ short ranks[warps][radix];
  __shared__ int64_t shifts[radix];  // From a place in the sorted tile to one in the output.

  int64_t all = 0;
  int64_t next =
      exclusive_sum(counts(threadIdx.x, gridDim.x), all) + counts(threadIdx.x, blockIdx.x);
  const int start = warp() * each * warp_size + lane();
  short* const own_ranks = ranks[warp()];
  // Until the tile is staged, that memory holds a mask of the lanes with each digit.
  unsigned* const lanes_of = reinterpret_cast<unsigned*>(staged) + warp() * radix;

  const auto scatter = [&](int64_t first, int count, bool is_whole) JITRUN_INLINE {
    const auto item = [&](int n) JITRUN_INLINE {
      return first + start + (is_whole ? n * warp_size : min(n * warp_size, count - 1 - start));
    };
    Maybe<K> keys[each];
    unsigned places[each];  // At first a rank within the warp, with the digit in its low byte.
#pragma unroll
    for (int n = 0; n < each; ++n) keys[n] = Maybe<K>(from_keys[item(n)]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < radix; k += warp_size) own_ranks[k + lane()] = lanes_of[k + lane()] = 0;
    __syncwarp();
#pragma unroll
    for (int n = 0; n < each; ++n) {
      // What only fills up the tile gets the last digit, and so stays at its end.
      const unsigned digit =
          is_whole || start + n * warp_size < count ? digit_of(keys[n].value, place) : radix - 1;
      atomicOr(&lanes_of[digit], 1U << lane());
      __syncwarp();
      const unsigned alike = lanes_of[digit];
      const unsigned rank = own_ranks[digit] + __popc(alike & earlier_lanes());
      places[n] = rank * radix + digit;
      __syncwarp();
      if (alike >> lane() == 1) own_ranks[digit] = rank + 1, lanes_of[digit] = 0;
      __syncwarp();
    }
    __syncthreads();

    int of_digit = 0, in_tile = 0;
    for (const auto& own : ranks) of_digit += own[threadIdx.x];
    int rank = exclusive_sum(of_digit, in_tile);
    shifts[threadIdx.x] = next - rank;
    next += of_digit;
    for (auto& own : ranks) {
      const int of_warp = own[threadIdx.x];
      own[threadIdx.x] = rank;
      rank += of_warp;
    }
    __syncthreads();

    K* const sorted = reinterpret_cast<K*>(staged);
#pragma unroll
    for (int n = 0; n < each; ++n) {
      places[n] = places[n] / radix + own_ranks[places[n] % radix];
      sorted[places[n]] = keys[n].value;
    }
    __syncthreads();
    [[maybe_unused]] unsigned digits[each];
#pragma unroll
    for (int n = 0; n < each; ++n) {
      const int k = n * block_size + threadIdx.x;
      digits[n] = digit_of(sorted[k], place);
      if (is_whole || k < count) to_keys[shifts[digits[n]] + k] = sorted[k];
    }
    if constexpr (has_values) {
      V* const values = reinterpret_cast<V*>(staged);
      __syncthreads();
#pragma unroll
      for (int n = 0; n < each; ++n) values[places[n]] = from_values[item(n)];
      __syncthreads();
#pragma unroll
      for (int n = 0; n < each; ++n) {
        const int k = n * block_size + threadIdx.x;
        if (is_whole || k < count) to_values[shifts[digits[n]] + k] = values[k];
      }
    }
  };
  int64_t first = first_of(stretches);
  const int64_t end = end_of(stretches);
  for (; first + tile <= end; first += tile) scatter(first, tile, true);
  if (first < end) scatter(first, end - first, false);
}

}  // namespace jitrun::detail
