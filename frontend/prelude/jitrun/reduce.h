// One pass of a reduce function: it combines each run of `span` elements along an axis into one.
//
// Only neighbours are ever combined, the left with the right, so the function need not be
// commutative. They are combined as a tree, so rounding errors grow with the logarithm of the
// length. The tree's shape depends on the arguments alone, never on who runs which run.
#pragma once

#include <jitrun/ndarray.h>

namespace jitrun::detail {

/// The k-th of an array's parts that have `Rank` dimensions.
template <int Rank, class T, int N>
JITRUN_INLINE ndarray<T, Rank> part_of(const ndarray<T, N>& array, int64_t k) {
  if constexpr (N == Rank) {
    return array;
  } else if constexpr (N == Rank + 1) {
    return array[k];
  } else {
    int64_t within = 1;
    for (int axis = 1; axis < N - Rank; ++axis) within *= array.shape(axis);
    return part_of<Rank>(array[k / within], k % within);
  }
}

/// Combines items[first], items[first + 1], ...: `Count` of them, as values of type A.
template <int Count, class A, class F, class Items>
JITRUN_INLINE A fold(F f, const Items& items, int64_t first) {
  if constexpr (Count == 1) {
    return static_cast<A>(items[first]);
  } else {
    const A left = fold<Count / 2, A>(f, items, first);
    return f(left, fold<Count - Count / 2, A>(f, items, first + Count / 2));
  }
}

/// Room for values that need not have a default constructor.
template <class A, int Count>
union Room {
  JITRUN_INLINE Room() {}
  A items[Count];
};

#ifdef __CUDACC_RTC__

/// Neighbouring threads of a warp, which read neighbouring packets of a run.
struct Team {
  int size, lane;
  unsigned mask;

  /// Lane 0 gets the values of the first `live` lanes, combined.
  template <class A, class F>
  JITRUN_INLINE A combine(F f, A value, int live) const {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      if (distance >= size) break;
      unsigned words[(sizeof(A) + 3) / 4] = {};
      memcpy(words, &value, sizeof(A));
#pragma unroll
      for (unsigned& word : words) word = __shfl_down_sync(mask, word, distance, size);
      A right = value;
      memcpy(&right, words, sizeof(A));
      if (lane + distance < live) value = f(value, right);
    }
    return value;
  }
};

/// How many elements make a 16-byte access.
template <class T>
inline constexpr int packet_size = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

template <class A, class F, class T>
JITRUN_INLINE A fold_packet(F f, const T* aligned) {
  struct alignas(16) Packet {
    T items[packet_size<T>];
  };
  const Packet packet = *reinterpret_cast<const Packet*>(aligned);
  return fold<packet_size<T>, A>(f, packet.items, 0);
}

/// The result is lane 0's.
template <class A, class F, class T>
JITRUN_INLINE A fold_run(F f, const ndarray<const T>& row, int64_t first, int64_t last, Team team) {
  constexpr int packet = packet_size<T>;
  constexpr int batch = 4;  // Loads that each thread has in flight.
  const int step = team.size * packet;
  const bool aligned =
      unit_stride && 16 % sizeof(T) == 0 && reinterpret_cast<uintptr_t>(&row[first]) % 16 == 0;
  Room<A, 1> total;
  int64_t at = first;
  const auto add = [&](const A& value) JITRUN_INLINE {
    total.items[0] = at == first || team.lane != 0 ? value : f(total.items[0], value);
  };
  for (; at + batch * step <= last; at += batch * step) {
    const int64_t mine = at + team.lane * packet;
    Room<A, batch> steps;
    if (aligned) {
#pragma unroll
      for (int k = 0; k < batch; ++k) steps.items[k] = fold_packet<A>(f, &row[mine + k * step]);
    } else {
#pragma unroll
      for (int k = 0; k < batch; ++k) steps.items[k] = fold<packet, A>(f, row, mine + k * step);
    }
#pragma unroll
    for (A& value : steps.items) value = team.combine(f, value, team.size);
    if (team.lane == 0) add(fold<batch, A>(f, steps.items, 0));
  }
#pragma unroll 1
  for (; at < last; at += step) {
    const int64_t mine = at + team.lane * packet;
    A value = static_cast<A>(row[min(mine, last - 1)]);
#pragma unroll
    for (int k = 1; k < packet; ++k) {
      if (mine + k < last) value = f(value, static_cast<A>(row[mine + k]));
    }
    add(team.combine(f, value, min((last - at + packet - 1) / packet, team.size)));
  }
  return total.items[0];
}

#else

/// One level of the tree, which vectorises as it stands. Returns how many values it leaves.
template <class A, class F, class Items>
JITRUN_INLINE int64_t fold_fours(F f, const Items& from, int64_t first, int64_t count,
                                 A* __restrict to) {
  const int64_t fours = count / 4;
  for (int64_t k = 0; k < fours; ++k) to[k] = fold<4, A>(f, from, first + 4 * k);
  if (count % 4 == 0) return fours;
  A rest = static_cast<A>(from[first + 4 * fours]);
  for (int64_t k = 4 * fours + 1; k < count; ++k) rest = f(rest, static_cast<A>(from[first + k]));
  to[fours] = rest;
  return fours + 1;
}

/// Not inlined, as its own loops are the ones to spread over SIMD lanes.
template <int Span, class A, class F, class T>
[[gnu::noinline]] A fold_run(F f, ndarray<const T> row, int64_t first, int64_t last) {
  alignas(64) Room<A, Span / 3 + 8> levels;
  A* level = levels.items;
  int64_t count = fold_fours(f, row, first, last - first, level);
  while (count > 1) {
    const A* below = level;
    level += count;
    count = fold_fours(f, below, 0, count, level);
  }
  return *level;
}

#endif

/// Reduces along the last axis. On a GPU, `team_size` tasks in a row share a run: they rely on
/// being one warp's lanes. On a CPU it is 1, and `span` is at most `Span`.
template <int Span, class F, class T, class A, int N>
JITRUN_INLINE void reduce_row(F f, const ndarray<const T, N>& x, const ndarray<A, N>& out,
                              int64_t span, [[maybe_unused]] int team_size, int64_t task) {
#ifdef __CUDACC_RTC__
  const int lane = task & (team_size - 1);
  const Team team{team_size, lane, ~0U >> (32 - team_size) << (task % 32 - lane)};
  task >>= __ffs(team_size) - 1;
#endif
  const int64_t row = task / out.shape(N - 1);
  const int64_t run = task - row * out.shape(N - 1);
  const int64_t last = min(span * (run + 1), x.shape(N - 1));
#ifdef __CUDACC_RTC__
  const A total = fold_run<A>(f, part_of<1>(x, row), span * run, last, team);
  if (lane == 0) part_of<1>(out, row)[run] = total;
#else
  part_of<1>(out, row)[run] = fold_run<Span, A>(f, part_of<1>(x, row), span * run, last);
#endif
}

template <class T>
struct Column {
  const ndarray<const T, 2>& matrix;
  int64_t column;

  JITRUN_INLINE const T& operator[](int64_t row) const { return matrix(row, column); }
};

template <int Width, class F, class T, class A>
#ifdef __CUDACC_RTC__
JITRUN_INLINE
#else
[[gnu::noinline]]
#endif
    void fold_columns(F f, ndarray<const T, 2> x, ndarray<A> out, int64_t row, int64_t last,
                      int64_t left) {
  constexpr int batch = 8;  // Rows that are read side by side.
  const int64_t width = Width == 1 ? 1 : min(x.shape(1) - left, Width);
  Room<A, Width> room;
  A* const totals = room.items;
  for (int64_t k = 0; k < width; ++k) totals[k] = static_cast<A>(x(row, left + k));
  for (++row; row + batch <= last; row += batch) {
    for (int64_t k = 0; k < width; ++k) {
      totals[k] = f(totals[k], fold<batch, A>(f, Column<T>{x, left + k}, row));
    }
  }
  for (; row < last; ++row) {
    for (int64_t k = 0; k < width; ++k) totals[k] = f(totals[k], static_cast<A>(x(row, left + k)));
  }
  for (int64_t k = 0; k < width; ++k) out[left + k] = totals[k];
}

/// Reduces along the last axis but one, for the `Width` columns of one tile.
template <int Width, class F, class T, class A, int N>
JITRUN_INLINE void reduce_columns(F f, const ndarray<const T, N>& x, const ndarray<A, N>& out,
                                  int64_t span, int64_t task, int64_t tile) {
  const int64_t matrix = task / out.shape(N - 2);
  const int64_t run = task - matrix * out.shape(N - 2);
  fold_columns<Width>(f, part_of<2>(x, matrix), part_of<2>(out, matrix)[run], span * run,
                      min(span * (run + 1), x.shape(N - 2)), tile * Width);
}

}  // namespace jitrun::detail
