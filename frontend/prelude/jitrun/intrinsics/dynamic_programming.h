// CUDA's DPX functions: a minimum or maximum fused with another, with a sum, or with zero.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/intrinsics/packed.h>

// `pick` and `add` work on a word of type T, and `relu` raises each of its parts to zero.
#define JITRUN_DPX(name, suffix, T, pick, add)                                             \
  JITRUN_INTRINSIC T __vi##name##3_##suffix(T a, T b, T c) { return pick(pick(a, b), c); } \
  JITRUN_INTRINSIC T __viadd##name##_##suffix(T a, T b, T c) { return pick(T(add), c); }
#define JITRUN_SIGNED_DPX(name, suffix, T, pick, add, relu)                                 \
  JITRUN_DPX(name, suffix, T, pick, add)                                                    \
  JITRUN_INTRINSIC T __vi##name##_##suffix##_relu(T a, T b) { return relu(pick(a, b), 0); } \
  JITRUN_INTRINSIC T __vi##name##3_##suffix##_relu(T a, T b, T c) {                         \
    return relu(pick(pick(a, b), c), 0);                                                    \
  }                                                                                         \
  JITRUN_INTRINSIC T __viadd##name##_##suffix##_relu(T a, T b, T c) {                       \
    return relu(pick(T(add), c), 0);                                                        \
  }

// These also tell whether `a` was picked.
#define JITRUN_TELLING(name, sign, T)                                                      \
  JITRUN_INTRINSIC T __vib##name##_##sign##32(T a, T b, bool* is_a) {                      \
    *is_a = name(a, b) == a;                                                               \
    return name(a, b);                                                                     \
  }                                                                                        \
  JITRUN_INTRINSIC unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool* high, \
                                                       bool* low) {                        \
    const unsigned picked = __v##name##sign##2(a, b);                                      \
    *high = (picked ^ a) >> 16 == 0, *low = uint16_t(picked ^ a) == 0;                     \
    return picked;                                                                         \
  }

#define JITRUN_EXTREME(name)                                                       \
  JITRUN_SIGNED_DPX(name, s32, int, name, unsigned(a) + b, max)                    \
  JITRUN_SIGNED_DPX(name, s16x2, unsigned, __v##name##s2, __vadd2(a, b), __vmaxs2) \
  JITRUN_DPX(name, u32, unsigned, name, a + b)                                     \
  JITRUN_DPX(name, u16x2, unsigned, __v##name##u2, __vadd2(a, b))                  \
  JITRUN_TELLING(name, s, int)                                                     \
  JITRUN_TELLING(name, u, unsigned)

JITRUN_EXTREME(min)
JITRUN_EXTREME(max)

#undef JITRUN_DPX
#undef JITRUN_SIGNED_DPX
#undef JITRUN_TELLING
#undef JITRUN_EXTREME

#endif
