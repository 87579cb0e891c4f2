// __half, the IEEE binary16 type, for source that does not use NVIDIA's <cuda_fp16.h>.

#pragma once

#include <jitrun/base.h>
#ifndef __CUDACC_RTC__
#include <jitrun/intrinsics/exact.h>
#endif

namespace jitrun::detail {

struct Binary16 {
  static constexpr uint16_t infinity = 0x7c00;

#ifdef __CUDACC_RTC__
  static uint16_t round(float x) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
  }

  static uint16_t round(double x) {
    uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
    return bits;
  }

  static float widen(uint16_t bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
#else
  JITRUN_INLINE static uint16_t round(float x) { return __builtin_bit_cast(uint16_t, _Float16(x)); }
  JITRUN_INLINE static uint16_t round(double x) { return round(exact::round_to_odd(x)); }
  JITRUN_INLINE static float widen(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }
#endif

  // An integer that float cannot hold exactly is out of range anyway.
  JITRUN_INLINE static float stand_in_for(auto integer) { return float(integer); }
  // Double is wide enough for the rounding of this never to make a tie.
  JITRUN_INLINE static double fused(double a, double b, double c) { return a * b + c; }
};

}  // namespace jitrun::detail

#define JITRUN_NARROW __half
#define JITRUN_NARROW_RAW __half_raw
#define JITRUN_NARROW_FORMAT jitrun::detail::Binary16
#define JITRUN_NAMED(before, after) before##half##after
#include <jitrun/narrow.h>
#undef JITRUN_NARROW
#undef JITRUN_NARROW_RAW
#undef JITRUN_NARROW_FORMAT
#undef JITRUN_NAMED

using half = __half;
