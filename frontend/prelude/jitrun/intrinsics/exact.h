// Correctly rounded arithmetic in each direction, with no change to the processor's rounding mode.
//
// An operation is done in a type over twice as wide, then narrowed. The compiler applies neither
// `fma` nor `fastmath` to the functions of this namespace.
#pragma once

#include <jitrun/base.h>

namespace jitrun::exact {

// To nearest, toward zero, down and up, as the intrinsics' names end.
enum class Rounding { rn, rz, rd, ru };

double widen(float), widen(int), widen(unsigned);
__float128 widen(double), widen(long), widen(unsigned long);
__float128 widen(long long), widen(unsigned long long);
template <class T>
using Wide = decltype(widen(T()));

template <class T>
using Bits = unsigned _BitInt(8 * sizeof(T));

// Rounds x + tail, where the tail is too small to change x. Only its sign matters.
template <Rounding Mode, class To, class From>
JITRUN_INLINE inline To narrow(From x, From tail = 0) {
  const To nearest = To(x);
  if constexpr (Mode == Rounding::rn) return nearest;
  const From got = From(nearest);
  const bool above = (got > x) | ((got == x) & (tail < 0));
  const bool below = (got < x) | ((got == x) & (tail > 0));
  // The bits of a floating-point number count its magnitude.
  const int step =
      x < 0 ? (Mode == Rounding::rd ? above : -below) : (Mode == Rounding::ru ? below : -above);
  return __builtin_bit_cast(To, Bits<To>(__builtin_bit_cast(Bits<To>, nearest) + step));
}

// The lowest bit tells whether any were lost, so that rounding again to 16 bits is as rounding
// once.
template <class From>
JITRUN_INLINE inline float round_to_odd(From x, From tail = 0) {
  const float truncated = narrow<Rounding::rz, float>(x, tail);
  const bool inexact = (From(truncated) != x) | (tail < 0) | (tail > 0);
  return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, truncated) | inexact);
}

// What rounding takes from a + b (Knuth's two-sum).
template <class T>
JITRUN_INLINE inline T tail_of_sum(T a, T b) {
  const T sum = a + b, from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T round_sum(Wide<T> a, Wide<T> b) {
  // Rounding down, x - x is -0.
  return narrow<Mode, T>(Mode == Rounding::rd ? -(-a - b) : a + b, tail_of_sum(a, b));
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T add(T a, T b) {
  if constexpr (Mode == Rounding::rn)
    return a + b;
  else
    return round_sum<Mode, T>(a, b);
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T multiply(T a, T b) {
  if constexpr (Mode == Rounding::rn)
    return a * b;
  else
    return narrow<Mode, T>(Wide<T>(a) * b);
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T divide(T a, T b) {
  if constexpr (Mode == Rounding::rn)
    return a / b;
  else
    return narrow<Mode, T>(Wide<T>(a) / b);
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T fused(T a, T b, T c) {
  if constexpr (Mode == Rounding::rn)
    return __builtin_elementwise_fma(a, b, c);
  else
    return round_sum<Mode, T>(Wide<T>(a) * b, c);
}

JITRUN_INTRINSIC float fused_to_odd(double a, double b, double c) {
  return round_to_odd(a * b + c, tail_of_sum(a * b, c));
}

template <Rounding Mode, class T>
JITRUN_INLINE inline T square_root(T a) {
  const T root = __builtin_elementwise_sqrt(a);
  if constexpr (Mode == Rounding::rn)
    return root;
  else
    return narrow<Mode, T>(Wide<T>(root), a - Wide<T>(root) * root);
}

template <Rounding Mode, class To, class From>
JITRUN_INLINE inline To convert(From x) {
  if constexpr (Mode == Rounding::rn || !detail::Integer<From>)
    return narrow<Mode, To>(x);
  else
    return narrow<Mode, To>(Wide<From>(x));
}

template <Rounding Mode, class To, class From>
JITRUN_INLINE inline To to_integer(From x) {
  return detail::saturate<To>(Mode == Rounding::rn   ? __builtin_elementwise_roundeven(x)
                              : Mode == Rounding::rz ? __builtin_elementwise_trunc(x)
                              : Mode == Rounding::rd ? __builtin_elementwise_floor(x)
                                                     : __builtin_elementwise_ceil(x));
}

}  // namespace jitrun::exact

// Defines name_rn, name_rz, name_rd and name_ru. The rest is a call that uses `mode`.
#define JITRUN_ROUNDED(Result, name, parameters, ...)           \
  JITRUN_ROUNDED_ONE(Result, name, rn, parameters, __VA_ARGS__) \
  JITRUN_ROUNDED_ONE(Result, name, rz, parameters, __VA_ARGS__) \
  JITRUN_ROUNDED_ONE(Result, name, rd, parameters, __VA_ARGS__) \
  JITRUN_ROUNDED_ONE(Result, name, ru, parameters, __VA_ARGS__)
#define JITRUN_ROUNDED_ONE(Result, name, suffix, parameters, ...)           \
  template <jitrun::exact::Rounding mode = jitrun::exact::Rounding::suffix> \
  JITRUN_INLINE inline Result name##_##suffix parameters {                  \
    return jitrun::exact::__VA_ARGS__;                                      \
  }
