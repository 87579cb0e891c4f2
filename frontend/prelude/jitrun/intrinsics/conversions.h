// CUDA's type casts, by value with a rounding mode and by bits, and its tests of those bits.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/intrinsics/exact.h>

JITRUN_ROUNDED(int, __float2int, (float x), to_integer<mode, int>(x))
JITRUN_ROUNDED(unsigned, __float2uint, (float x), to_integer<mode, unsigned>(x))
JITRUN_ROUNDED(long long, __float2ll, (float x), to_integer<mode, int64_t>(x))
JITRUN_ROUNDED(unsigned long long, __float2ull, (float x), to_integer<mode, uint64_t>(x))
JITRUN_ROUNDED(int, __double2int, (double x), to_integer<mode, int>(x))
JITRUN_ROUNDED(unsigned, __double2uint, (double x), to_integer<mode, unsigned>(x))
JITRUN_ROUNDED(long long, __double2ll, (double x), to_integer<mode, int64_t>(x))
JITRUN_ROUNDED(unsigned long long, __double2ull, (double x), to_integer<mode, uint64_t>(x))

JITRUN_ROUNDED(float, __int2float, (int x), convert<mode, float>(x))
JITRUN_ROUNDED(float, __uint2float, (unsigned x), convert<mode, float>(x))
JITRUN_ROUNDED(float, __ll2float, (long long x), convert<mode, float>(x))
JITRUN_ROUNDED(float, __ull2float, (unsigned long long x), convert<mode, float>(x))
JITRUN_ROUNDED(float, __double2float, (double x), convert<mode, float>(x))
JITRUN_ROUNDED(double, __ll2double, (long long x), convert<mode, double>(x))
JITRUN_ROUNDED(double, __ull2double, (unsigned long long x), convert<mode, double>(x))
JITRUN_INTRINSIC double __int2double_rn(int x) { return x; }
JITRUN_INTRINSIC double __uint2double_rn(unsigned x) { return x; }

JITRUN_INTRINSIC int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
JITRUN_INTRINSIC unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
JITRUN_INTRINSIC float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
JITRUN_INTRINSIC float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
JITRUN_INTRINSIC long long __double_as_longlong(double x) { return __builtin_bit_cast(long, x); }
JITRUN_INTRINSIC double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
JITRUN_INTRINSIC int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
JITRUN_INTRINSIC int __double2loint(double x) { return int(__double_as_longlong(x)); }
JITRUN_INTRINSIC double __hiloint2double(int high, int low) {
  return __longlong_as_double(int64_t(high) << 32 | unsigned(low));
}

#define JITRUN_TEST(name, test)                           \
  JITRUN_INTRINSIC int name(double x) { return test(x); } \
  JITRUN_INTRINSIC int name##f(float x) { return test(x); }

JITRUN_TEST(__isnan, isnan)
JITRUN_TEST(__isinf, isinf)
JITRUN_TEST(__finite, isfinite)
JITRUN_TEST(__signbit, signbit)

#undef JITRUN_TEST

#endif
