// The format of __nv_bfloat16, the upper half of a float, for <jitrun/narrow.h>.
#pragma once

#include <jitrun/base.h>
#ifndef __CUDACC_RTC__
#include <jitrun/intrinsics/exact.h>
#endif

namespace jitrun::detail {

struct BFloat16 {
  static constexpr uint16_t infinity = 0x7f80;

  JITRUN_INLINE static uint16_t round(float x) {
    const unsigned bits = __builtin_bit_cast(unsigned, x), is_odd = bits >> 16 & 1;
    return isnan(x) ? 0x7fff : (bits + 0x7fff + is_odd) >> 16;
  }
  JITRUN_INLINE static float widen(uint16_t bits) {
    return __builtin_bit_cast(float, unsigned(bits) << 16);
  }
  JITRUN_INLINE static uint16_t round(double x) { return round(stand_in_for(x)); }

  // Each of these gives a float that rounds as the exact value would.
#ifdef __CUDACC_RTC__
  static float odd_of(float below, float above) {
    return (__float_as_uint(below) & 1) != 0 ? below : above;
  }
  static float stand_in_for(double x) { return odd_of(__double2float_rd(x), __double2float_ru(x)); }
  template <Integer T>
  static float stand_in_for(T x) {
    return T(-1) < 0 ? odd_of(__ll2float_rd(x), __ll2float_ru(x))
                     : odd_of(__ull2float_rd(x), __ull2float_ru(x));
  }
  static float fused(float a, float b, float c) {
    return odd_of(__fmaf_rd(a, b, c), __fmaf_ru(a, b, c));
  }
#else
  JITRUN_INLINE static float stand_in_for(double x) { return exact::round_to_odd(x); }
  template <Integer T>
  JITRUN_INLINE static float stand_in_for(T integer) {
    return exact::round_to_odd(exact::Wide<T>(integer));
  }
  JITRUN_INLINE static float fused(float a, float b, float c) {
    return exact::fused_to_odd(a, b, c);
  }
#endif
};

}  // namespace jitrun::detail
