// __half, the IEEE binary16 type, for source that does not use NVIDIA's <cuda_fp16.h>.
//
// Arithmetic is done in float and rounded once, which gives the correctly rounded result. An
// operation on two halves yields a half; with any other operand, the half converts to float.

#pragma once

#include <jitrun/base.h>

namespace jitrun::detail {

#ifdef __CUDACC_RTC__

inline uint16_t round_to_half(float x) {
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

inline uint16_t round_to_half(double x) {
  uint16_t bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
}

inline float widen_half(uint16_t bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

#else

inline uint16_t round_to_half(float x) { return __builtin_bit_cast(uint16_t, _Float16(x)); }
inline uint16_t round_to_half(double x) { return __builtin_bit_cast(uint16_t, _Float16(x)); }
inline float widen_half(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }

#endif

}  // namespace jitrun::detail

struct __half {
  __half() = default;
  __half(float x) : bits_(jitrun::detail::round_to_half(x)) {}
  __half(double x) : bits_(jitrun::detail::round_to_half(x)) {}

  // An integer that float cannot hold exactly is out of range anyway.
  template <jitrun::detail::Integer T>
  __half(T x) : __half(float(x)) {}

  // Comparisons and the math functions go through this.
  operator float() const { return jitrun::detail::widen_half(bits_); }

  __half& operator+=(auto x) { return *this = float(*this) + x; }
  __half& operator-=(auto x) { return *this = float(*this) - x; }
  __half& operator*=(auto x) { return *this = float(*this) * x; }
  __half& operator/=(auto x) { return *this = float(*this) / x; }

  __half& operator++() { return *this += 1; }
  __half& operator--() { return *this -= 1; }

  __half operator++(int) {
    const __half old = *this;
    ++*this;
    return old;
  }

  __half operator--(int) {
    const __half old = *this;
    --*this;
    return old;
  }

  __half operator+() const { return *this; }
  __half operator-() const { return __builtin_bit_cast(__half, uint16_t(bits_ ^ 0x8000)); }

 private:
  uint16_t bits_;
};

using half = __half;

// Templates, so that a mixed operation finds only the built-in operator.
#define JITRUN_HALF_OPERATOR(op)                \
  template <class H>                            \
    requires jitrun::detail::is_same<H, __half> \
  H operator op(H a, H b) {                     \
    return float(a) op float(b);                \
  }

JITRUN_HALF_OPERATOR(+)
JITRUN_HALF_OPERATOR(-)
JITRUN_HALF_OPERATOR(*)
JITRUN_HALF_OPERATOR(/)

#undef JITRUN_HALF_OPERATOR

inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline __half __int2half_rn(int x) { return x; }
inline float __half2float(__half x) { return x; }

inline uint16_t __half_as_ushort(__half x) { return __builtin_bit_cast(uint16_t, x); }
inline int16_t __half_as_short(__half x) { return __builtin_bit_cast(int16_t, x); }
inline __half __ushort_as_half(uint16_t bits) { return __builtin_bit_cast(__half, bits); }
inline __half __short_as_half(int16_t bits) { return __builtin_bit_cast(__half, bits); }

inline __half __hadd(__half a, __half b) { return a + b; }
inline __half __hsub(__half a, __half b) { return a - b; }
inline __half __hmul(__half a, __half b) { return a * b; }
inline __half __hdiv(__half a, __half b) { return a / b; }
inline __half __hfma(__half a, __half b, __half c) { return double(a) * double(b) + double(c); }
inline __half __hneg(__half x) { return -x; }
inline __half __habs(__half x) { return __ushort_as_half(__half_as_ushort(x) & 0x7fff); }
inline __half __hmin(__half a, __half b) { return fminf(a, b); }
inline __half __hmax(__half a, __half b) { return fmaxf(a, b); }

inline bool __heq(__half a, __half b) { return float(a) == float(b); }
inline bool __hne(__half a, __half b) { return float(a) < float(b) || float(a) > float(b); }
inline bool __hlt(__half a, __half b) { return float(a) < float(b); }
inline bool __hle(__half a, __half b) { return float(a) <= float(b); }
inline bool __hgt(__half a, __half b) { return float(a) > float(b); }
inline bool __hge(__half a, __half b) { return float(a) >= float(b); }

inline __half hsqrt(__half x) { return sqrtf(x); }
inline __half hrsqrt(__half x) { return rsqrtf(x); }
inline __half hexp(__half x) { return expf(x); }
inline __half hlog(__half x) { return logf(x); }
inline __half hsin(__half x) { return sinf(x); }
inline __half hcos(__half x) { return cosf(x); }

inline int signbit(__half x) { return __half_as_short(x) < 0; }
inline int isfinite(__half x) { return __half_as_ushort(__habs(x)) < 0x7c00; }
inline int isinf(__half x) { return __half_as_ushort(__habs(x)) == 0x7c00; }
inline int isnan(__half x) { return __half_as_ushort(__habs(x)) > 0x7c00; }
inline bool __hisnan(__half x) { return isnan(x); }
inline int __hisinf(__half x) { return signbit(x) ? -isinf(x) : isinf(x); }
