// One pass of a reduce function: it combines each run of `span` elements along an axis into one.
//
// Unless the function is proven commutative, only neighbours are combined, the left with the right.
// Values are combined as a tree, so rounding errors grow with the logarithm of the length. The
// tree's shape depends on the arguments alone, never on who runs which run.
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

template <class A, class T>
JITRUN_INLINE A element_as(const T& element) {
  return static_cast<A>(canonical(element));
}

/// Combines items[first], items[first + 1], ...: `Count` of them, as values of type A.
template <int Count, class A, class F, class Items>
JITRUN_INLINE A fold(F f, const Items& items, int64_t first) {
  if constexpr (Count == 1) {
    return element_as<A>(items[first]);
  } else {
    const A left = fold<Count / 2, A>(f, items, first);
    return f(left, fold<Count - Count / 2, A>(f, items, first + Count / 2));
  }
}

/// The compiler adds `proven` to a wrapper's call of this, if the function is plainly commutative.
template <class F>
constexpr bool commutes(F, bool proven = false) {
  return proven;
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
template <bool Commutes, class A, class F, class T>
JITRUN_INLINE A fold_run(F f, const ndarray<const T>& row, int64_t first, int64_t last, Team team) {
  constexpr int packet = packet_size<T>;
  constexpr int batch = 4;  // Loads that each thread has in flight.
  const int step = team.size * packet;
  const bool aligned =
      unit_stride && 16 % sizeof(T) == 0 && reinterpret_cast<uintptr_t>(&row[first]) % 16 == 0;
  Room<A, 1> total;
  int64_t at = first;
  const auto add = [&](const A& value) JITRUN_INLINE {
    total.items[0] =
        at == first || (!Commutes && team.lane != 0) ? value : f(total.items[0], value);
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
    if constexpr (!Commutes) {
#pragma unroll
      for (A& value : steps.items) value = team.combine(f, value, team.size);
    }
    if (Commutes || team.lane == 0) add(fold<batch, A>(f, steps.items, 0));
  }
  if (Commutes && at != first) total.items[0] = team.combine(f, total.items[0], team.size);
#pragma unroll 1
  for (; at < last; at += step) {
    const int64_t mine = at + team.lane * packet;
    A value = element_as<A>(row[min(mine, last - 1)]);
#pragma unroll
    for (int k = 1; k < packet; ++k) {
      if (mine + k < last) value = f(value, element_as<A>(row[mine + k]));
    }
    add(team.combine(f, value, min((last - at + packet - 1) / packet, team.size)));
  }
  return total.items[0];
}

#else

template <class T, int Count>
using Vector [[clang::ext_vector_type(Count)]] = T;

/// Folds a square of numbers, each row of which fills a 32-byte vector, to its rows' totals. All
/// but the last shuffle stay within 16-byte halves, where they are cheap.
template <class Index, Index... Lane>
struct Squares {
  static constexpr int side = sizeof...(Lane), half = side / 2;

  template <int Rows, class A, class F, class T>
  JITRUN_INLINE static Vector<A, side> fold(F f, const T* from) {
    if constexpr (Rows == 1) {
      Vector<T, side> row;
      memcpy(&row, from, sizeof row);
      return __builtin_convertvector(row, Vector<A, side>);
    } else {
      const auto upper = fold<Rows / 2, A>(f, from);
      const auto lower = fold<Rows / 2, A>(f, from + Rows / 2 * side);
      constexpr bool is_last = Rows == side;
      auto lefts = __builtin_shufflevector(upper, lower, left_of(Lane, is_last)...);
      auto rights =
          __builtin_shufflevector(upper, lower, left_of(Lane, is_last) + (is_last ? half : 1)...);
      A* const left = reinterpret_cast<A*>(&lefts);
      const A* const right = reinterpret_cast<A*>(&rights);
      // Unrolled, this would be merged with the shuffles before the vectoriser saw it.
#pragma clang loop unroll(disable)
      for (int k = 0; k < side; ++k) left[k] = f(left[k], right[k]);
      return lefts;
    }
  }

  // Which of two vectors' lanes is the left operand in `lane`.
  static constexpr int left_of(int lane, bool across_halves) {
    const int within = lane % half;
    if (across_halves) return lane / half * side + within;
    return 2 * within / half * side + lane - within + 2 * within % half;
  }
};

template <class T>
concept FitsLane = (Integer<T> && !is_same<T, bool>) || is_same<T, float> || is_same<T, double>;

/// Each `step`th of some items, from `first` on.
template <class Items>
struct Every {
  const Items& items;
  int64_t first, step;

  JITRUN_INLINE decltype(auto) operator[](int64_t k) const { return items[first + k * step]; }
};

/// One level of the tree. Returns how many values it leaves.
template <bool Commutes, class A, class F, class Items>
JITRUN_INLINE int64_t fold_level(F f, const Items& from, [[maybe_unused]] bool is_contiguous,
                                 int64_t first, int64_t last, A* __restrict to) {
  using T = value_t<decltype(from[0])>;
  A* const start = to;
  if constexpr (Commutes) {
    constexpr int width = 64 / sizeof(T);
    for (; first + 8 * width <= last; first += 8 * width, to += width) {
#ifdef __JITRUN_CPU__  // This keeps the memory busy while the later levels are folded.
      constexpr int line_bytes = 64, lines_ahead = 64, lines_a_step = 8;
      for (int line = lines_ahead; is_contiguous && line < lines_ahead + lines_a_step; ++line)
        __builtin_prefetch(reinterpret_cast<const char*>(&from[first]) + line_bytes * line);
#endif
#pragma clang loop unroll(disable)
      for (int k = 0; k < width; ++k)
        to[k] = fold<8, A>(f, Every<Items>{from, first + k, width}, 0);
    }
  } else if constexpr (FitsLane<T> && FitsLane<A> && sizeof(A) >= 4 && sizeof(A) <= 8) {
    using Square = __make_integer_seq<Squares, int, 32 / sizeof(A)>;
    constexpr int side = Square::side;
    for (; is_contiguous && first + side * side <= last; first += side * side, to += side) {
      const auto totals = Square::template fold<side, A>(f, &from[first]);
      memcpy(to, &totals, sizeof totals);
    }
  }
  const int64_t fours = (last - first) / 4;
#pragma clang loop unroll(disable)
  for (int64_t k = 0; k < fours; ++k) {
    *to++ =
        fold<4, A>(f, Every<Items>{from, first + (Commutes ? k : 4 * k), Commutes ? fours : 1}, 0);
  }
  first += 4 * fours;
  if (first == last) return to - start;
  *to = element_as<A>(from[first]);
  for (int k = 1; k < 3 && first + k < last; ++k) *to = f(*to, element_as<A>(from[first + k]));
  return to + 1 - start;
}

/// Not inlined, as its own loops are the ones to spread over SIMD lanes.
template <int Span, bool Commutes, class A, class F, class T>
[[gnu::noinline]] A fold_run(F f, ndarray<const T> row, int64_t first, int64_t last) {
#ifndef __JITRUN_CPU__  // The host half of a cuda function, which only analyses this.
  constexpr bool unit_stride = false;
#endif
  alignas(64) Room<A, Span / 4 + 1> odd, even;
  A *level = odd.items, *next = even.items;
  int64_t count = fold_level<Commutes>(f, row, unit_stride, first, last, level);
  for (; count > 1; std::swap(level, next))
    count = fold_level<Commutes>(f, level, true, 0, count, next);
  return *level;
}

#endif

/// Reduces along the last axis. On a GPU, `team_size` tasks in a row share a run: they rely on
/// being one warp's lanes. On a CPU it is 1, and `span` is at most `Span`.
template <int Span, bool Commutes, class F, class T, class A, int N>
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
  const A total = fold_run<Commutes, A>(f, part_of<1>(x, row), span * run, last, team);
  if (lane == 0) part_of<1>(out, row)[run] = total;
#else
  part_of<1>(out, row)[run] = fold_run<Span, Commutes, A>(f, part_of<1>(x, row), span * run, last);
#endif
}

/// Reduces `span` whole rows, which follow each other in C order, to out[task]. For short rows.
template <class F, class T, class A, int N>
JITRUN_INLINE void reduce_rows(F f, const ndarray<const T, N>& x, const ndarray<A>& out,
                               int64_t span, int64_t task) {
  const auto fold_row = [&](int64_t k) JITRUN_INLINE {
    const ndarray<const T> row = part_of<1>(x, k);
    A total = element_as<A>(row[0]);
    for (int64_t j = 1; j < row.size(); ++j) total = f(total, element_as<A>(row[j]));
    return total;
  };
  const int64_t last = min(span * (task + 1), x.size() / x.shape(N - 1));
  A total = fold_row(span * task);
  for (int64_t k = span * task + 1; k < last; ++k) total = f(total, fold_row(k));
  out[task] = total;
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
  if (row + batch <= last) {
    for (int64_t k = 0; k < width; ++k) totals[k] = fold<batch, A>(f, Column<T>{x, left + k}, row);
    row += batch;
  } else {
    for (int64_t k = 0; k < width; ++k) totals[k] = element_as<A>(x(row, left + k));
    ++row;
  }
  for (; row + batch <= last; row += batch) {
    for (int64_t k = 0; k < width; ++k) {
      totals[k] = f(totals[k], fold<batch, A>(f, Column<T>{x, left + k}, row));
    }
  }
  for (; row < last; ++row) {
    for (int64_t k = 0; k < width; ++k) totals[k] = f(totals[k], element_as<A>(x(row, left + k)));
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
