// Bessel functions. They have a header of their own because y0 and j1 are common variable names.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/intrinsics/special.h>

namespace jitrun::special {

extern "C" {
double j0(double) noexcept, j1(double) noexcept, jn(int, double) noexcept;
double y0(double) noexcept, y1(double) noexcept, yn(int, double) noexcept;
}

// The power series, and beyond 20 the asymptotic one.
template <int Order>
JITRUN_INLINE inline double modified_bessel(double x) {
  const double size = fabs(x);
  double sum = 1;
  if (size < 20) {
    const double high = x * x / 4, low = fma(x, x / 4, -high);
    for (int k = 40; k > 0; --k) sum = 1 + fma(sum, high, sum * low) / (k * (k + Order));
    return Order == 0 ? sum : sum * x / 2;
  }
  for (int k = 30; k > 0; --k)
    sum = 1 + sum * ((2 * k - 1) * (2 * k - 1) - 4 * Order) / (8 * k * size);
  const double root = exp(size / 2);  // exp(size) overflows before the result does.
  const double result = isinf(size) ? size : root * sum / sqrt(2 * M_PI * size) * root;
  return Order == 0 ? result : copysign(result, x);
}

JITRUN_INTRINSIC double cyl_bessel_i0(double x) { return modified_bessel<0>(x); }
JITRUN_INTRINSIC double cyl_bessel_i1(double x) { return modified_bessel<1>(x); }

}  // namespace jitrun::special

JITRUN_SPECIAL(j0)
JITRUN_SPECIAL(j1)
JITRUN_SPECIAL(y0)
JITRUN_SPECIAL(y1)
JITRUN_SPECIAL(cyl_bessel_i0)
JITRUN_SPECIAL(cyl_bessel_i1)

JITRUN_INTRINSIC double jn(int n, double x) { return n < 0 ? NAN : jitrun::special::jn(n, x); }
JITRUN_INTRINSIC double yn(int n, double x) { return n < 0 ? NAN : jitrun::special::yn(n, x); }
JITRUN_INTRINSIC float jnf(int n, float x) { return jn(n, x); }
JITRUN_INTRINSIC float ynf(int n, float x) { return yn(n, x); }

#endif
