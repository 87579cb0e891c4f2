// The C math functions and constants, with the overloads of <cmath>, plain and in std::.
//
// Clang recognises the C declarations and turns calls into LLVM intrinsics where there are any.
// Arguments that are not all float are computed in double. That includes long double, which the
// GPU does not have.

#pragma once

#include <jitrun/annotations.h>
#include <jitrun/constraints.h>

#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#define HUGE_VAL (__builtin_bit_cast(double, 0x7ff0000000000000))
#define HUGE_VALF INFINITY

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

// Each function needs just one template, which is the cheapest way to parse the overload set.
#ifdef __CUDACC_RTC__

// NVRTC has float and double overloads. The template takes the calls that they find ambiguous.
#define JITRUN_UNARY_TO(name, Double, Float) \
  template <jitrun::detail::Number X>        \
  Double name(X x) {                         \
    return name(double(x));                  \
  }

#define JITRUN_TO_INTEGER(name, Result, round) JITRUN_UNARY_TO(name, Result, Result)

#define JITRUN_UNARY_WITH(name, Extra) \
  template <jitrun::detail::Integer X> \
  double name(X x, Extra y) {          \
    return name(double(x), y);         \
  }

#define JITRUN_BINARY(name)                                     \
  template <jitrun::detail::Number X, jitrun::detail::Number Y> \
  double name(X x, Y y) {                                       \
    return name(double(x), double(y));                          \
  }

#else

#include <jitrun/saturate.h>

#define JITRUN_TO_INTEGER(name, Result, round)         \
  template <class X>                                   \
  Result name(X x) {                                   \
    return jitrun::detail::saturate<Result>(round(x)); \
  }                                                    \
  JITRUN_INTRINSIC Result name##f(float x) { return name(x); }

// The template takes the calls in single precision, and all others convert to the C function.
#define JITRUN_UNARY_TO(name, Double, Float) \
  extern "C" Double name(double) noexcept;   \
  extern "C" Float name##f(float) noexcept;  \
  template <jitrun::detail::Single X>        \
  Float name(X x) {                          \
    return name##f(x);                       \
  }

#define JITRUN_UNARY_WITH(name, Extra)             \
  extern "C" double name(double, Extra) noexcept;  \
  extern "C" float name##f(float, Extra) noexcept; \
  template <jitrun::detail::Single X>              \
  float name(X x, Extra y) {                       \
    return name##f(x, y);                          \
  }

#define JITRUN_BINARY(name)                                     \
  extern "C" double name(double, double) noexcept;              \
  extern "C" float name##f(float, float) noexcept;              \
  template <jitrun::detail::Single X, jitrun::detail::Single Y> \
  float name(X x, Y y) {                                        \
    return name##f(x, y);                                       \
  }

#endif

#define JITRUN_UNARY(name) JITRUN_UNARY_TO(name, double, float)

JITRUN_UNARY(acos)
JITRUN_UNARY(acosh)
JITRUN_UNARY(asin)
JITRUN_UNARY(asinh)
JITRUN_UNARY(atan)
JITRUN_UNARY(atanh)
JITRUN_UNARY(cbrt)
JITRUN_UNARY(ceil)
JITRUN_UNARY(cos)
JITRUN_UNARY(cosh)
JITRUN_UNARY(erf)
JITRUN_UNARY(erfc)
JITRUN_UNARY(exp)
JITRUN_UNARY(exp10)
JITRUN_UNARY(exp2)
JITRUN_UNARY(expm1)
JITRUN_UNARY(fabs)
JITRUN_UNARY(floor)
JITRUN_UNARY(lgamma)
JITRUN_UNARY(log)
JITRUN_UNARY(log10)
JITRUN_UNARY(log1p)
JITRUN_UNARY(log2)
JITRUN_UNARY(logb)
JITRUN_UNARY(nearbyint)
JITRUN_UNARY(rint)
JITRUN_UNARY(round)
JITRUN_UNARY(sin)
JITRUN_UNARY(sinh)
JITRUN_UNARY(sqrt)
JITRUN_UNARY(tan)
JITRUN_UNARY(tanh)
JITRUN_UNARY(tgamma)
JITRUN_UNARY(trunc)

JITRUN_UNARY_TO(ilogb, int, int)
JITRUN_TO_INTEGER(lrint, long, rint)
JITRUN_TO_INTEGER(lround, long, round)
JITRUN_TO_INTEGER(llrint, long long, rint)
JITRUN_TO_INTEGER(llround, long long, round)

JITRUN_BINARY(atan2)
JITRUN_BINARY(copysign)
JITRUN_BINARY(fdim)
JITRUN_BINARY(fmax)
JITRUN_BINARY(fmin)
JITRUN_BINARY(fmod)
JITRUN_BINARY(hypot)
JITRUN_BINARY(nextafter)
JITRUN_BINARY(pow)
JITRUN_BINARY(remainder)

JITRUN_UNARY_WITH(frexp, int*)
JITRUN_UNARY_WITH(ldexp, int)
JITRUN_UNARY_WITH(scalbln, long)
JITRUN_UNARY_WITH(scalbn, int)

#undef JITRUN_UNARY
#undef JITRUN_UNARY_TO
#undef JITRUN_TO_INTEGER
#undef JITRUN_UNARY_WITH
#undef JITRUN_BINARY

#ifdef __CUDACC_RTC__

template <jitrun::detail::Number X, jitrun::detail::Number Y, jitrun::detail::Number Z>
double fma(X x, Y y, Z z) {
  return fma(double(x), double(y), double(z));
}

template <jitrun::detail::Number X, jitrun::detail::Number Y>
double remquo(X x, Y y, int* quotient) {
  return remquo(double(x), double(y), quotient);
}

template <jitrun::detail::Number X>
double rsqrt(X x) {
  return rsqrt(double(x));
}

#else

extern "C" {
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
double fma(double, double, double) noexcept;
float fmaf(float, float, float) noexcept;
double modf(double, double*) noexcept;
float modff(float, float*) noexcept;
double nan(const char*) noexcept;
float nanf(const char*) noexcept;
double remquo(double, double, int*) noexcept;
float remquof(float, float, int*) noexcept;
}

inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }

inline float modf(float x, float* whole) { return modff(x, whole); }

template <jitrun::detail::Single X, jitrun::detail::Single Y, jitrun::detail::Single Z>
float fma(X x, Y y, Z z) {
  return fmaf(x, y, z);
}

template <jitrun::detail::Single X, jitrun::detail::Single Y>
float remquo(X x, Y y, int* quotient) {
  return remquof(x, y, quotient);
}

// <cmath> would return double, but NVRTC's built-in overload cannot be hidden.
template <jitrun::detail::Single X, class N>
  requires jitrun::detail::is_same<N, int>
float pow(X x, N n) {
  return float(pow(double(x), n));
}

inline double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }

template <jitrun::detail::Single X>
float rsqrt(X x) {
  return rsqrtf(x);
}

// Unlike libm's sincos, these keep their results in registers and can be vectorised.
inline void sincos(double x, double* s, double* c) { *s = __builtin_sin(x), *c = __builtin_cos(x); }
inline void sincosf(float x, float* s, float* c) { *s = sinf(x), *c = cosf(x); }
inline void sincos(float x, float* s, float* c) { sincosf(x, s, c); }

#endif

// These are the same functions, not new overloads, so `using namespace std` is unambiguous.
namespace std {
using ::abs, ::labs, ::llabs, ::fabs, ::fabsf, ::copysign, ::copysignf, ::nan, ::nanf;
using ::acos, ::acosf, ::asin, ::asinf, ::atan, ::atanf, ::atan2, ::atan2f;
using ::acosh, ::acoshf, ::asinh, ::asinhf, ::atanh, ::atanhf;
using ::cbrt, ::cbrtf, ::hypot, ::hypotf, ::pow, ::powf, ::sqrt, ::sqrtf;
using ::ceil, ::ceilf, ::floor, ::floorf, ::round, ::roundf, ::trunc, ::truncf;
using ::cos, ::cosf, ::sin, ::sinf, ::tan, ::tanf;
using ::cosh, ::coshf, ::sinh, ::sinhf, ::tanh, ::tanhf;
using ::erf, ::erff, ::erfc, ::erfcf, ::lgamma, ::lgammaf, ::tgamma, ::tgammaf;
using ::exp, ::expf, ::exp2, ::exp2f, ::expm1, ::expm1f;
using ::fdim, ::fdimf, ::fma, ::fmaf, ::fmax, ::fmaxf, ::fmin, ::fminf;
using ::fmod, ::fmodf, ::modf, ::modff, ::remainder, ::remainderf, ::remquo, ::remquof;
using ::frexp, ::frexpf, ::ldexp, ::ldexpf, ::scalbln, ::scalblnf, ::scalbn, ::scalbnf;
using ::ilogb, ::ilogbf, ::logb, ::logbf, ::nextafter, ::nextafterf;
using ::llrint, ::llrintf, ::llround, ::llroundf, ::lround, ::lroundf;
using ::log, ::logf, ::log10, ::log10f, ::log1p, ::log1pf, ::log2, ::log2f;
using ::lrint, ::lrintf, ::nearbyint, ::nearbyintf, ::rint, ::rintf;
}  // namespace std
