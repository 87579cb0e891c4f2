// CUDA's integer intrinsics.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/base.h>

JITRUN_INTRINSIC int __popc(unsigned x) { return __builtin_popcountg(x); }
JITRUN_INTRINSIC int __popcll(uint64_t x) { return __builtin_popcountg(x); }
JITRUN_INTRINSIC int __clz(unsigned x) { return __builtin_clzg(x, 32); }
JITRUN_INTRINSIC int __clzll(uint64_t x) { return __builtin_clzg(x, 64); }
JITRUN_INTRINSIC int __ffs(int x) { return __builtin_ffs(x); }
JITRUN_INTRINSIC int __ffsll(long long x) { return __builtin_ffsll(x); }
JITRUN_INTRINSIC unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
JITRUN_INTRINSIC unsigned long long __brevll(uint64_t x) { return __builtin_bitreverse64(x); }
JITRUN_INTRINSIC uint16_t __nv_bswap16(uint16_t x) { return __builtin_bswap16(x); }
JITRUN_INTRINSIC unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
JITRUN_INTRINSIC unsigned long long __nv_bswap64(uint64_t x) { return __builtin_bswap64(x); }

// The place of the |offset|th set bit, counting from `base` in the direction of the offset's sign.
JITRUN_INTRINSIC unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base % 32 & 1 ? base : ~0u;
  const unsigned start = (offset > 0 ? base : ~base) % 32;
  const unsigned bits = (offset > 0 ? mask : __brev(mask)) >> start << start;
  const unsigned wanted = offset > 0 ? offset : 0u - offset;
  unsigned place = 0;
  for (unsigned step = 16; step > 0; step /= 2) {
    place += __popc(bits << (32 - place - step)) < wanted ? step : 0;
  }
  return __popc(bits) < wanted ? ~0u : offset > 0 ? place : 31 - place;
}

JITRUN_INTRINSIC unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const uint64_t bytes = uint64_t(high) << 32 | low;
  unsigned result = 0;
  for (int k = 0; k < 4; ++k) result |= uint8_t(bytes >> 8 * (selector >> 4 * k & 7)) << 8 * k;
  return result;
}

// The forms that end in c clamp the shift to 32, and the others wrap it.
JITRUN_INTRINSIC unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
JITRUN_INTRINSIC unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
JITRUN_INTRINSIC unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
JITRUN_INTRINSIC unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

JITRUN_INTRINSIC int __mul24(int a, int b) { return unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8); }
JITRUN_INTRINSIC unsigned __umul24(unsigned a, unsigned b) {
  return (a & 0xffffff) * (b & 0xffffff);
}
JITRUN_INTRINSIC int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }
JITRUN_INTRINSIC unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
JITRUN_INTRINSIC long long __mul64hi(int64_t a, int64_t b) { return __int128_t(a) * b >> 64; }
JITRUN_INTRINSIC unsigned long long __umul64hi(uint64_t a, uint64_t b) {
  return __uint128_t(a) * b >> 64;
}

JITRUN_INTRINSIC int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
JITRUN_INTRINSIC int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
JITRUN_INTRINSIC unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
JITRUN_INTRINSIC unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

JITRUN_INTRINSIC unsigned __sad(int a, int b, unsigned c) {
  return unsigned(max(a, b)) - min(a, b) + c;
}
JITRUN_INTRINSIC unsigned __usad(unsigned a, unsigned b, unsigned c) {
  return max(a, b) - min(a, b) + c;
}

JITRUN_INTRINSIC unsigned umin(unsigned a, unsigned b) { return min(a, b); }
JITRUN_INTRINSIC unsigned umax(unsigned a, unsigned b) { return max(a, b); }
JITRUN_INTRINSIC long long llmin(int64_t a, int64_t b) { return min(a, b); }
JITRUN_INTRINSIC long long llmax(int64_t a, int64_t b) { return max(a, b); }
JITRUN_INTRINSIC unsigned long long ullmin(uint64_t a, uint64_t b) { return min(a, b); }
JITRUN_INTRINSIC unsigned long long ullmax(uint64_t a, uint64_t b) { return max(a, b); }

#endif
