// CUDA's fast approximations. Here they have the accuracy of the plain functions, but CUDA's
// domains.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/base.h>

JITRUN_INTRINSIC float __sinf(float x) { return sinf(x); }
JITRUN_INTRINSIC float __cosf(float x) { return cosf(x); }
JITRUN_INTRINSIC float __tanf(float x) { return tanf(x); }
JITRUN_INTRINSIC float __tanhf(float x) { return tanhf(x); }
JITRUN_INTRINSIC void __sincosf(float x, float* s, float* c) { sincosf(x, s, c); }
JITRUN_INTRINSIC float __expf(float x) { return expf(x); }
JITRUN_INTRINSIC float __exp10f(float x) { return exp10f(x); }
JITRUN_INTRINSIC float __logf(float x) { return logf(x); }
JITRUN_INTRINSIC float __log2f(float x) { return log2f(x); }
JITRUN_INTRINSIC float __log10f(float x) { return log10f(x); }

// So a negative x gives a NaN, whatever y is.
JITRUN_INTRINSIC float __powf(float x, float y) { return exp2f(y * log2f(x)); }

// The GPU multiplies by a reciprocal, which for such a y is flushed to zero.
JITRUN_INTRINSIC float __fdividef(float x, float y) {
  return x / (fabsf(y) > 0x1p126f ? y * 0x1p126f : y);
}
JITRUN_INTRINSIC float fdividef(float x, float y) { return x / y; }
JITRUN_INTRINSIC double fdivide(double x, double y) { return x / y; }

JITRUN_INTRINSIC float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

#endif
