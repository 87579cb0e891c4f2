// CUDA's global min and max.
//
// They convert mixed arguments as `a + b` does, and pass over a NaN as fmin does.

#pragma once

#include <jitrun/constraints.h>
#include <jitrun/math.h>

// Not templates, so that they win over std::min after `using namespace std`, as NVRTC's do.
#ifndef __CUDACC_RTC__
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return __builtin_fmin(a, b); }
inline double max(double a, double b) { return __builtin_fmax(a, b); }
#endif

template <jitrun::detail::Number A, jitrun::detail::Number B>
constexpr auto min(A a, B b) {
  const decltype(a + b) x = a, y = b;
  if constexpr (jitrun::detail::Integer<decltype(x)>) {
    return y < x ? y : x;
  } else {
    return fmin(x, y);
  }
}

template <jitrun::detail::Number A, jitrun::detail::Number B>
constexpr auto max(A a, B b) {
  const decltype(a + b) x = a, y = b;
  if constexpr (jitrun::detail::Integer<decltype(x)>) {
    return x < y ? y : x;
  } else {
    return fmax(x, y);
  }
}
