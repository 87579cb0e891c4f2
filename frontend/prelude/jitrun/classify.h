// isnan, isinf, isfinite and signbit.
//
// Fast-math lets Clang assume that no floating-point operand or parameter is a NaN or infinite.
// These tests read the bits through a reference, so that they can still screen a kernel's input.

#pragma once

#include <jitrun/constraints.h>

namespace jitrun::detail {

template <class T>
constexpr auto float_bits(const T& x) {
  if constexpr (is_same<T, float>) {
    return __builtin_bit_cast(int, x);
  } else if constexpr (is_same<T, double>) {
    return __builtin_bit_cast(long, x);
  } else {
    return __builtin_bit_cast(long, double(x));
  }
}

// Negative for a finite number, zero for an infinity and positive for a NaN.
constexpr int past_infinity(int bits) { return (bits & 0x7fffffff) - 0x7f800000; }
constexpr long past_infinity(long bits) { return (bits & 0x7fffffffffffffff) - 0x7ff0000000000000; }

}  // namespace jitrun::detail

// The global function returns int, as NVRTC's built-in one does. Being the more constrained, it
// wins after `using namespace std`.
#define JITRUN_CLASSIFIER(name, test)                \
  namespace std {                                    \
  template <class T>                                 \
  constexpr bool name(const T& x) {                  \
    const auto bits = jitrun::detail::float_bits(x); \
    return test;                                     \
  }                                                  \
  }                                                  \
  template <jitrun::detail::Number T>                \
  int name(const T& x) {                             \
    return std::name(x);                             \
  }

JITRUN_CLASSIFIER(isfinite, jitrun::detail::past_infinity(bits) < 0)
JITRUN_CLASSIFIER(isinf, jitrun::detail::past_infinity(bits) == 0)
JITRUN_CLASSIFIER(isnan, jitrun::detail::past_infinity(bits) > 0)
JITRUN_CLASSIFIER(signbit, bits < 0)

#undef JITRUN_CLASSIFIER
