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
  constexpr int each = items_each<K>, places = digit_count<K>;
  __shared__ unsigned counts[places][radix];
  for (auto& of_place : counts) of_place[threadIdx.x] = 0;
  __syncthreads();
  const int64_t end = end_of(stretches);
  for (int64_t k = first_of(stretches) + threadIdx.x; k < end; k += each * block_size) {
    Maybe<K> own[each];
#pragma unroll
    for (int n = 0; n < each; ++n) own[n] = Maybe<K>(keys[min(k + n * block_size, end - 1)]);
#pragma unroll
    for (int n = 0; n < each; ++n) {
      if (k + n * block_size >= end) break;
#pragma unroll
      for (int place = 0; place < places; ++place)
        atomicAdd(&counts[place][digit_of(own[n].value, place)], 1);
    }
  }
  __syncthreads();
  for (int place = 0; place < places; ++place)
    atomicAdd(&totals(place, threadIdx.x), counts[place][threadIdx.x]);
}

namespace block {

/// What a tile tells the later ones of a digit: its own count, and then the sum up to its end.
/// Above the count lies a stage, which grows from pass to pass, so that no word needs clearing.
class Progress {
 public:
  JITRUN_INLINE Progress(uint64_t* word, int place) : word_(word), counted_(2 * place + 1) {}

  JITRUN_INLINE void publish_count(int64_t count) const { *word_ = counted_ << bits | count; }

  /// Adds up the earlier tiles, as far back as one that knows its sum. They have all started.
  JITRUN_INLINE int64_t look_back(int64_t tile, int64_t count) const {
    int64_t sum = 0;
    for (int64_t back = 1; back <= tile;) {
      uint64_t words[at_once];
#pragma unroll
      for (int n = 0; n < at_once; ++n) words[n] = word_[-min(back + n, tile) * radix];
#pragma unroll
      for (const uint64_t word : words) {
        if (back > tile || word >> bits < counted_) break;
        sum += word % (uint64_t{1} << bits);
        back = word >> bits == counted_ ? back + 1 : tile + 1;
      }
    }
    *word_ = (counted_ + 1) << bits | (sum + count);
    return sum;
  }

 private:
  static constexpr int bits = 56, at_once = 4;

  volatile uint64_t* word_;
  uint64_t counted_;
};

}  // namespace block

// A tile is first sorted by the digit in shared memory, so that neighbours store side by side.
template <class K, class V>
void ScatterByDigit<K, V>::operator()() {
  using namespace block;
  constexpr bool has_values = !is_same<V, NoValue>;
  constexpr int each = tile / block_size;
  __shared__ __align__(16) char staged[tile * widest];
  __shared__ short ranks[warps][radix];
  __shared__ int64_t shifts[radix];  // From a place in the sorted tile to one in the output.

  if (threadIdx.x == 0) shifts[0] = atomicAdd(tiles_taken, 1);
  uint64_t all = 0;
  const int64_t first_of_digit = exclusive_sum(totals[threadIdx.x], all);
  const int64_t number = shifts[0], first = number * tile;
  const Progress own_progress(&progress(number, threadIdx.x), place);
  const int start = warp() * each * warp_size + lane();
  short* const own_ranks = ranks[warp()];
  // Until the tile is staged, that memory holds a mask of the lanes with each digit.
  unsigned* const lanes_of = reinterpret_cast<unsigned*>(staged) + warp() * radix;

  const auto scatter = [&](int count, bool is_whole) JITRUN_INLINE {
    const auto item = [&](int n) JITRUN_INLINE {
      return first + start + (is_whole ? n * warp_size : min(n * warp_size, count - 1 - start));
    };
    Maybe<K> keys[each];
    unsigned places[each];  // At first a rank within the warp, with the digit in its low byte.
#pragma unroll
    for (int n = 0; n < each; ++n) keys[n] = Maybe<K>(from_keys[item(n)]);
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
    own_progress.publish_count(of_digit);
    const int first_rank = exclusive_sum(of_digit, in_tile);
    int rank = first_rank;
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
    shifts[threadIdx.x] = first_of_digit + own_progress.look_back(number, of_digit) - first_rank;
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
  first + tile <= from_keys.size() ? scatter(tile, true) : scatter(from_keys.size() - first, false);
}

}  // namespace jitrun::detail
