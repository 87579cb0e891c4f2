// The math functions that CUDA has beyond C's, Bessel's aside.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/base.h>

namespace jitrun::special {

// The same angle in [-1, 1], exactly.
template <class T>
JITRUN_INLINE inline T half_turns(T x) {
  return x - 2 * rint(x / 2);
}

template <class T>
JITRUN_INLINE inline T sinpi(T x) {
  const T r = half_turns(x), folded = fabs(r) > T(0.5) ? copysign(T(1), r) - r : r;
  return folded == 0 ? copysign(T(0), x) : sin(T(M_PI) * folded);
}

template <class T>
JITRUN_INLINE inline T cospi(T x) {
  return sin(T(M_PI) * (T(0.5) - fabs(half_turns(x))));
}

template <class T>
JITRUN_INLINE inline T rcbrt(T x) {
  return 1 / cbrt(x);
}

JITRUN_INTRINSIC double erfcx(double x) {
  // The asymptotic series takes over shortly before erfc underflows.
  const double u = 0.5 / (x * x);
  double series = 1;
  for (int odd = 13; odd > 0; odd -= 2) series = 1 - odd * u * series;
  const double t = x < -27 ? -27 : x, square = t * t, lost = fma(t, t, -square);
  return x > 25 ? M_2_SQRTPI / 2 * series / x : exp(square) * (1 + lost) * erfc(t);
}

// In the lower tail, erfc magnifies the rounding of its argument. The last factor undoes that.
template <class T>
JITRUN_INLINE inline T normcdf(T x) {
  constexpr T high = M_SQRT1_2, low = 0.707106781186547524400844362104849039Q - high;
  const T t = -x * high, lost = fma(-x, high, -t) - x * low;
  return erfc(t) / 2 * (t > 1 && t < 30 ? 1 - 2 * t * lost : 1);
}

// The x with erf(x) = p and erfc(|x|) = q. The caller gives both, as either may be the exact one.
// A first guess, good to three digits, is refined by Halley's method, which triples them.
template <class T>
JITRUN_INLINE inline double inverse_erf(double p, double q) {
  constexpr int steps = sizeof(T) / 4;
  if (q > 0.5) {
    const double s = M_PI * p * p;
    double x = p / M_2_SQRTPI * (1 + s / 12 + 7 * s * s / 480);
    for (int k = 0; k < steps; ++k) {
      const double newton = (erf(x) - p) * exp(x * x) / M_2_SQRTPI;
      x -= newton / (1 + x * newton);
    }
    return copysign(x, p);
  }
  // Winitzki's approximation. The steps are taken on log(erfc(x)), which cannot underflow.
  constexpr double a = 0.147;
  const double w = log(q * (2 - q)), t = M_2_PI / a + w / 2, goal = log(q);
  double x = sqrt(sqrt(t * t - w / a) - t);
  for (int k = 0; k < steps; ++k) {
    const double scaled = erfcx(x), slope = M_2_SQRTPI / scaled;
    const double newton = (log(scaled) - x * x - goal) / slope;
    x += newton / (1 + newton * (slope / 2 - x));
  }
  return copysign(q == 0 ? HUGE_VAL : x, p);
}

template <class T>
JITRUN_INLINE inline T erfinv(T p) {
  return inverse_erf<T>(p, 1.0 - fabs(p));
}

template <class T>
JITRUN_INLINE inline T erfcinv(T q) {
  return inverse_erf<T>(1.0 - q, q > 1 ? 2 - q : q);
}

template <class T>
JITRUN_INLINE inline T normcdfinv(T p) {
  return M_SQRT2 * inverse_erf<T>(2.0 * p - 1, 2 * (p > T(0.5) ? 1 - p : p));
}

// A vector's length or its reciprocal, scaled so that no square overflows or vanishes.
template <bool Reciprocal, class T>
JITRUN_INLINE inline T length(int count, const T* parts) {
  T greatest = 0;
  for (int k = 0; k < count; ++k) greatest = fmax(greatest, fabs(parts[k]));
  constexpr T big = sizeof(T) == 4 ? 0x1p50 : 0x1p500, shift = sizeof(T) == 4 ? 0x1p90 : 0x1p600;
  const T scale = greatest > big ? 1 / shift : greatest < 1 / big ? shift : 1;
  T sum = 0;
  for (int k = 0; k < count; ++k) sum += (parts[k] * scale) * (parts[k] * scale);
  const T root = isinf(greatest) ? greatest : sqrt(sum);
  return Reciprocal ? scale / root : root / scale;
}

template <bool Reciprocal, class... T>
JITRUN_INLINE inline auto length_of(T... parts) {
  const decltype((parts + ...)) list[] = {parts...};
  return length<Reciprocal>(sizeof...(T), list);
}

}  // namespace jitrun::special

// name(double), namef(float) and name(float).
#define JITRUN_SPECIAL(name)                                                   \
  JITRUN_INTRINSIC double name(double x) { return jitrun::special::name(x); }  \
  JITRUN_INTRINSIC float name##f(float x) { return jitrun::special::name(x); } \
  template <jitrun::detail::Single X>                                          \
  JITRUN_INLINE inline float name(X x) {                                       \
    return name##f(x);                                                         \
  }

JITRUN_SPECIAL(sinpi)
JITRUN_SPECIAL(cospi)
JITRUN_SPECIAL(rcbrt)
JITRUN_SPECIAL(erfcx)
JITRUN_SPECIAL(erfinv)
JITRUN_SPECIAL(erfcinv)
JITRUN_SPECIAL(normcdf)
JITRUN_SPECIAL(normcdfinv)

#define JITRUN_OF_SEVERAL(T, f)                                                                  \
  JITRUN_INTRINSIC void sincospi##f(T x, T* s, T* c) { *s = sinpi##f(x), *c = cospi##f(x); }     \
  JITRUN_INTRINSIC T rhypot##f(T a, T b) { return jitrun::special::length_of<true>(a, b); }      \
  JITRUN_INTRINSIC T norm3d##f(T a, T b, T c) {                                                  \
    return jitrun::special::length_of<false>(a, b, c);                                           \
  }                                                                                              \
  JITRUN_INTRINSIC T rnorm3d##f(T a, T b, T c) {                                                 \
    return jitrun::special::length_of<true>(a, b, c);                                            \
  }                                                                                              \
  JITRUN_INTRINSIC T norm4d##f(T a, T b, T c, T d) {                                             \
    return jitrun::special::length_of<false>(a, b, c, d);                                        \
  }                                                                                              \
  JITRUN_INTRINSIC T rnorm4d##f(T a, T b, T c, T d) {                                            \
    return jitrun::special::length_of<true>(a, b, c, d);                                         \
  }                                                                                              \
  JITRUN_INTRINSIC T norm##f(int n, const T* p) { return jitrun::special::length<false>(n, p); } \
  JITRUN_INTRINSIC T rnorm##f(int n, const T* p) { return jitrun::special::length<true>(n, p); }

JITRUN_OF_SEVERAL(double, )
JITRUN_OF_SEVERAL(float, f)
JITRUN_INTRINSIC void sincospi(float x, float* s, float* c) { sincospif(x, s, c); }

#undef JITRUN_OF_SEVERAL

#endif
