// CUDA's arithmetic with a rounding mode, such as __fadd_rz. None is fused with its neighbours.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/intrinsics/exact.h>

JITRUN_ROUNDED(float, __fadd, (float a, float b), add<mode>(a, b))
JITRUN_ROUNDED(float, __fsub, (float a, float b), add<mode>(a, -b))
JITRUN_ROUNDED(float, __fmul, (float a, float b), multiply<mode>(a, b))
JITRUN_ROUNDED(float, __fdiv, (float a, float b), divide<mode>(a, b))
JITRUN_ROUNDED(float, __frcp, (float a), divide<mode>(1.f, a))
JITRUN_ROUNDED(float, __fsqrt, (float a), square_root<mode>(a))
JITRUN_ROUNDED(float, __fmaf, (float a, float b, float c), fused<mode>(a, b, c))
JITRUN_ROUNDED(float, __fmaf_ieee, (float a, float b, float c), fused<mode>(a, b, c))

JITRUN_ROUNDED(double, __dadd, (double a, double b), add<mode>(a, b))
JITRUN_ROUNDED(double, __dsub, (double a, double b), add<mode>(a, -b))
JITRUN_ROUNDED(double, __dmul, (double a, double b), multiply<mode>(a, b))
JITRUN_ROUNDED(double, __ddiv, (double a, double b), divide<mode>(a, b))
JITRUN_ROUNDED(double, __drcp, (double a), divide<mode>(1.0, a))
JITRUN_ROUNDED(double, __dsqrt, (double a), square_root<mode>(a))
JITRUN_ROUNDED(double, __fma, (double a, double b, double c), fused<mode>(a, b, c))

JITRUN_INTRINSIC float __frsqrt_rn(float a) { return float(rsqrt(double(a))); }

#endif
