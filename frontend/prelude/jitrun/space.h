// The index space of a rewritten loop: its iterations, numbered from 0.
#pragma once

#include <jitrun/prelude.h>
#include <jitrun/watch.h>

#ifndef __CUDACC_RTC__
// A CPU's sweep over a space is written for one lane of a gang, which may be a gang of one. The
// compiler replaces these once it has chosen.
extern "C" {
[[gnu::const]] long __jitrun_lane() noexcept;
[[gnu::const]] long __jitrun_lanes() noexcept;
[[gnu::const]] bool __jitrun_lane_below(long count) noexcept;
}
#endif

namespace jitrun::detail {

/// What holds for a space until <jitrun/schedule.h> says otherwise.
#define JITRUN_UNSCHEDULED                                              \
  static constexpr bool has_inner_loops = false, shares_memory = false; \
  static constexpr bool has_ordered_sums = false;                       \
  static constexpr int lanes_across = 0;

/// The index that is `steps` on from `index`.
template <long Step, class Index>
JITRUN_INLINE Index advanced(Index index, int64_t steps) {
  // A sum in the index's own type shows the optimiser an induction, but a long step may overflow
  // it.
  if constexpr (-1024 <= Step && Step <= 1024) {
    return static_cast<Index>(index + static_cast<decltype(+index)>(steps * Step));
  } else {
    return static_cast<Index>(index + static_cast<uint64_t>(steps) * Step);
  }
}

/// One loop. `Step` is its step if the compiler knows it, else 0.
template <class Index, long Step>
struct Axis {
  JITRUN_UNSCHEDULED
  static constexpr bool consecutive = Step == 1;
  static constexpr int depth = 1;

  Index first;
  int64_t any_step;
  int64_t count;
  /// The index wraps around. Its values are then not those that the loop was proven for.
  bool wraps = false;

  JITRUN_INLINE explicit operator bool() const { return count > 0; }
  JITRUN_INLINE Index index(int64_t k) const {
    return static_cast<Index>(first + static_cast<uint64_t>(k) * (Step != 0 ? Step : any_step));
  }

  /// Calls f(the indices of iteration k, rest...). This is the GPU's way in, so it has no variadic
  /// lambda: NVRTC expands an outer pack wrongly within one.
  template <class F, class... Rest>
  JITRUN_INLINE void at(int64_t k, F& f, Rest&&... rest) const {
    f(index(k), rest...);
  }
#ifndef __CUDACC_RTC__
  /// How many iterations lie side by side, for a gang to take its lanes from.
  JITRUN_INLINE int64_t row() const { return count; }

  /// Calls f(index, rest...) for this lane's share of the iterations, or without `InLanes` for all.
  /// Steps the index itself, so that the optimiser sees an induction of the user's type.
  template <bool InLanes = true, bool IsWhole = InLanes, class F, class... Rest>
  JITRUN_INLINE void each(int64_t from, int64_t to, F& f, Rest... rest) const {
    // Unless a gang's steps are short, their sum may overflow where no index does.
    using Sum = __type_pack_element<Step != 0 && -1024 <= Step && Step <= 1024, uint64_t, Index>;
    const uint64_t by = Step != 0 ? Step : any_step;
    const int64_t lanes = InLanes ? __jitrun_lanes() : 1;
    Index i = static_cast<Index>(first + from * by);
    if constexpr (InLanes) i += static_cast<Sum>(__jitrun_lane() * by);
    for (int64_t left = to - from; left > 0; left -= lanes, i += static_cast<Sum>(lanes * by)) {
      if constexpr (IsWhole) __jitrun_iteration(long(i));
      if (!InLanes || __jitrun_lane_below(left)) [[clang::always_inline]]
        f(i, rest...);
    }
  }
#endif
};

template <class Index, long Step>
JITRUN_INLINE Axis<Index, Step> axis(const prange& range) {
  const prange::Iterator end = range.end();
  return {static_cast<Index>(end.first), end.step, end.taken};
}

/// Whether `i < bound`. With Direction -1 the test is `>`; with Inclusive, `<=` or `>=`.
template <int Direction, bool Inclusive, class Index, class Bound>
JITRUN_INLINE bool passes(Index i, Bound bound) {
  using Compared = decltype(i + bound);
  const Compared low = Direction > 0 ? Compared(i) : Compared(bound);
  const Compared high = Direction > 0 ? Compared(bound) : Compared(i);
  return Inclusive ? low <= high : low < high;
}

/// Counts the iterations of a loop whose index wraps around, by stepping as the loop would.
template <int Direction, bool Inclusive, class Index, class Bound>
__attribute__((noinline)) int64_t count_by_stepping(Index first, Bound bound, int64_t step,
                                                    const char* file, int line) {
  int64_t count = 0;
  for (Index i = first; passes<Direction, Inclusive>(i, bound); ++count) {
    i = static_cast<Index>(i + static_cast<uint64_t>(step));
    if (i == first) fail("the loop never ends: its index comes back to its start", file, line);
    if (count >> 32 != 0)
      fail("the index wraps around, and the loop does not end within 2^32 steps", file, line);
  }
  return count;
}

/// Of `for (i = first; i < bound; i += amount)`, or of `i -= amount`, with the test of passes().
template <long Step, int Direction, bool Inclusive, bool Subtracts, class Index, class Bound,
          class Amount>
JITRUN_INLINE Axis<Index, Step> axis(Index first, Bound bound, Amount amount, const char* file,
                                     int line) {
  int64_t step = Subtracts ? -static_cast<uint64_t>(amount) : amount;
  if constexpr (sizeof(Index) == 4) step = static_cast<int>(step);  // An unsigned -1 steps down.
  if (!passes<Direction, Inclusive>(first, bound)) return {first, step, 0};
  using Compared = decltype(first + bound);
  const uint64_t low = Direction > 0 ? Compared(first) : Compared(bound);
  const uint64_t high = Direction > 0 ? Compared(bound) : Compared(first);
  const uint64_t pace = Direction > 0 ? step : -static_cast<uint64_t>(step);
  const bool approaches = static_cast<int64_t>(pace) > 0;
  Axis<Index, Step> axis{first, step, approaches ? steps_between(low, high + Inclusive, pace) : 0};

  // A step of 1 meets the bound before it could pass it, and a signed sum may not overflow.
  using Sum = decltype(first + amount);
  constexpr bool may_wrap =
      (Step != Direction || Inclusive) &&
      (Sum(-1) > 0 || Compared(-1) > 0 || Index(-1) > 0 || sizeof(Sum) > sizeof(Index));
  if constexpr (may_wrap) {
    // The count is right if the index that follows the last one fails the test.
    axis.wraps = axis.count <= 0 || passes<Direction, Inclusive>(axis.index(axis.count), bound);
    if (axis.wraps)
      axis.count = count_by_stepping<Direction, Inclusive>(first, bound, step, file, line);
  } else if constexpr (Step == 0) {
    if (!approaches) fail("the step leads away from the loop's end", file, line);
  }
  return axis;
}

/// A space with one more loop inside it.
template <class Outer, class Inner>
struct Nest {
  JITRUN_UNSCHEDULED
  static constexpr bool consecutive = false;
  static constexpr int depth = Outer::depth + 1;

  Outer outer;
  Inner inner;
  int64_t count;

  template <class F, class... Rest>
  JITRUN_INLINE void at(int64_t k, F& f, Rest&&... rest) const {
    // A GPU divides 32-bit numbers several times faster.
    const int64_t row = count >> 32 == 0 ? uint32_t(k) / uint32_t(inner.count) : k / inner.count;
    outer.at(row, f, inner.index(k - row * inner.count), rest...);
  }
#ifndef __CUDACC_RTC__
  JITRUN_INLINE int64_t row() const { return inner.count; }

  template <bool InLanes = true, class F, class... Rest>
  JITRUN_INLINE void each(int64_t from, int64_t to, F& f, Rest... rest) const {
    int64_t column = from % inner.count;
    int64_t left = to - from;
    auto row = [&](auto... i) JITRUN_INLINE {
      const int64_t end = left < inner.count - column ? column + left : inner.count;
      auto cell = [&](auto j) JITRUN_INLINE {
        if constexpr (InLanes) __jitrun_iteration(long(i)..., long(j));
        [[clang::always_inline]] f(i..., j, rest...);
      };
      inner.template each<InLanes, false>(column, end, cell);
      left -= end - column;
      column = 0;
    };
    outer.template each<false>(from / inner.count, (to - 1) / inner.count + 1, row);
  }
#endif
};

template <class Outer, class Inner>
JITRUN_INLINE Nest<Outer, Inner> nest(const Outer& outer, const Inner& inner) {
  int64_t count = static_cast<int64_t>(static_cast<uint64_t>(outer.count) * inner.count);
#ifndef __CUDACC_RTC__
  if (__builtin_mul_overflow(outer.count, inner.count, &count)) {
    fail("nested loops have more than 2^63 iterations", "", 0);
  }
#endif
  return {outer, inner, count};
}

#undef JITRUN_UNSCHEDULED

}  // namespace jitrun::detail
