// The reductions that the language has no operator for: extremes that keep a NaN, and their places.
#pragma once

#include <jitrun/ndarray.h>

namespace jitrun::detail {

/// The lesser or the greater. A NaN beats every number, and -0 is less than +0.
template <bool Greatest, class T>
JITRUN_INLINE T extreme(T a, T b) {
#ifndef __CUDACC_RTC__
  if constexpr (is_same<T, float> || is_same<T, double>) {  // LLVM can vectorise these.
    return Greatest ? __builtin_elementwise_maximum(a, b) : __builtin_elementwise_minimum(a, b);
  }
#endif
  if constexpr (!Integer<T>) {
    if (a != a || (a == b && std::signbit(a) != Greatest)) return a;
  }
  return (Greatest ? b < a : a < b) ? a : b;
}

/// The least or the greatest value seen so far, and its index.
template <class T, bool Greatest>
struct Best {
  T value = worst();
  int64_t index = -1;

  /// As in NumPy, a NaN beats every number, and a tie goes to the lower index.
  JITRUN_INLINE void update(T candidate, int64_t at) {
    if (Greatest ? candidate < value : value < candidate) return;
    const bool is_nan = candidate != candidate;
    const bool had_nan = value != value;
    const bool ties = candidate == value || (is_nan && had_nan);
    if (ties ? at < index || empty() : !had_nan) {
      value = candidate;
      index = at;
    }
  }
  /// Whether it has seen no value.
  JITRUN_INLINE bool empty() const { return index == -1 && value == worst(); }

 private:
  JITRUN_INLINE static constexpr T worst() {
    if constexpr (!Integer<T>) {
      return static_cast<T>(Greatest ? -INFINITY : INFINITY);
    } else {
      constexpr T lowest = T(-1) < T(0) ? T(uint64_t{1} << (8 * sizeof(T) - 1)) : T(0);
      return Greatest ? lowest : T(~lowest);
    }
  }
};

// Their operators, as loop.h describes them. Meeting one value twice changes nothing.
struct Idempotent {
  static constexpr bool rounds = false;
  template <class T>
  JITRUN_INLINE static T start(const T& outer) {
    return outer;
  }
};

template <bool Greatest>
struct Extreme : Idempotent {
  template <class T>
  JITRUN_INLINE static T apply(const T& a, const T& b) {
    return extreme<Greatest>(a, b);
  }
};

struct KeepBest : Idempotent {
  template <class T>
  JITRUN_INLINE static T apply(T a, const T& b) {
    if (!b.empty()) a.update(b.value, b.index);
    return a;
  }
};

}  // namespace jitrun::detail

namespace jitrun {

/// As NumPy's: where `min` and `max` pass over a NaN, these keep it.
template <class A, class B>
JITRUN_INLINE auto minimum(A a, B b) {
  return detail::extreme<false, detail::value_t<decltype(true ? a : b)>>(a, b);
}
template <class A, class B>
JITRUN_INLINE auto maximum(A a, B b) {
  return detail::extreme<true, detail::value_t<decltype(true ? a : b)>>(a, b);
}

template <class T>
using argmin = detail::Best<T, false>;
template <class T>
using argmax = detail::Best<T, true>;

}  // namespace jitrun
