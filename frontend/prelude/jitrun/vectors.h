// CUDA's vector types, such as float4, with its alignments. NVRTC has them built in.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/annotations.h>

#define JITRUN_FOUR(name, T, alignment) \
  struct alignas(alignment) name {      \
    T x, y, z, w;                       \
  };                                    \
  JITRUN_INTRINSIC name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define JITRUN_VECTORS(name, T)                                                \
  struct name##1 { T x; };                                                     \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
  struct name##3 { T x, y, z; };                                               \
  JITRUN_INTRINSIC name##1 make_##name##1(T x) { return {x}; }                 \
  JITRUN_INTRINSIC name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  JITRUN_INTRINSIC name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  JITRUN_FOUR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define JITRUN_WIDE_VECTORS(name, T) \
  JITRUN_VECTORS(name, T)            \
  JITRUN_FOUR(name##4_16a, T, 16)    \
  JITRUN_FOUR(name##4_32a, T, 32)

JITRUN_VECTORS(char, signed char)
JITRUN_VECTORS(uchar, unsigned char)
JITRUN_VECTORS(short, short)
JITRUN_VECTORS(ushort, unsigned short)
JITRUN_VECTORS(int, int)
JITRUN_VECTORS(uint, unsigned)
JITRUN_VECTORS(float, float)
JITRUN_WIDE_VECTORS(long, long)
JITRUN_WIDE_VECTORS(ulong, unsigned long)
JITRUN_WIDE_VECTORS(longlong, long long)
JITRUN_WIDE_VECTORS(ulonglong, unsigned long long)
JITRUN_WIDE_VECTORS(double, double)

#undef JITRUN_FOUR
#undef JITRUN_VECTORS
#undef JITRUN_WIDE_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#endif
