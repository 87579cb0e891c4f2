// Edge values of casts, __half and bfloat16. Each kernel lists the lines that fail.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include "scalar_edges.h"

__global__ void scalar_edges(int* failed, int zero) { check_scalars(failed, zero); }

__device__ void check_casts(int* failed, Hide v) {
  EXPECT(int(v(3e9f)) == INT_MAX && int(v(-3e9)) == INT_MIN && int(v(NAN)) == 0);
  EXPECT(unsigned(v(-1.f)) == 0 && unsigned(v(5e9)) == UINT_MAX);
  EXPECT((long long)v(1e30f) == LLONG_MAX && (unsigned long long)v(-5.0) == 0);
  EXPECT(int(v(double(NAN))) == INT_MIN && (long long)v(NAN) == LLONG_MIN);
  EXPECT(uint8_t(v(300.f)) == 44 && uint8_t(v(-3.f)) == 0);
  EXPECT(short(v(40000.f)) == -25536 && int8_t(v(200.0)) == -56);
#ifdef __JITRUN_CPU__  // A GPU's instructions give these, but its compiler may assume otherwise.
  EXPECT(1u << v(32) == 0 && ~0u >> v(40) == 0 && -8 >> v(33) == -1 && 1ull << v(64) == 0);
#endif
  EXPECT(CUDART_PI_F == float(M_PI) && CUDART_SQRT_HALF == M_SQRT1_2 && isnan(CUDART_NAN_F));
  EXPECT(CUDART_MAX_NORMAL_F == 0x1.fffffep127f && CUDART_MIN_DENORM == 0x1p-1074);
}

__device__ void check_half(int* failed, Hide v) {
  const half one = v(1.f), two = v(2.f), nan = v(NAN), zero = v(0.f);
  EXPECT(__half_as_ushort(one) == 0x3c00 && __half_raw(two).x == 0x4000);
  EXPECT(__hisinf(half(v(-65520.f))) == -1 && __hisnan(nan) && !__hisnan(one));
  EXPECT(__half2int_rn(v(2.5f)) == 2 && __half2int_rd(v(-2.5f)) == -3 && __half2int_ru(nan) == 0);
  EXPECT(__half2short_rz(v(6e4f)) == SHRT_MAX && __half2ushort_rn(-two) == 0);
  EXPECT(__half2ll_rz(nan) == LLONG_MIN && __half2uint_rz(v(INFINITY)) == UINT_MAX);
  EXPECT(float(__int2half_rn(v(2049))) == 2048 && float(__int2half_ru(v(2049))) == 2050);
  EXPECT(float(__ull2half_rz(v(~0ull))) == 65504 && float(__short2half_rd(v(-2049))) == -2050);
  EXPECT(short(half(v(6e4f))) == SHRT_MAX && uint8_t(half(v(300.f))) == 255 && ushort(-two) == 0);
  EXPECT(short(nan) == 0 && int(half(v(INFINITY))) == INT_MAX && bool(half(v(0.5f))));
  half sum = one;
  EXPECT((sum += v(0x1.001p-11f)) == one);
  EXPECT(!__hne(nan, one) && __hneu(nan, one) && __hequ(nan, one) && !__hge(nan, one));
  EXPECT(__hmax(nan, one) == one && __hisnan(__hmax_nan(nan, one)) && __hmin(two, one) == one);
  EXPECT(__half_as_ushort(__hmin(zero, -zero)) == 0x8000);
  EXPECT(__half_as_ushort(__hmax(-zero, zero)) == 0);
  EXPECT(__hadd_sat(one, two) == one && __hsub_sat(one, two) == zero &&
         __hmul_sat(nan, one) == zero);
  EXPECT(__hfma_relu(one, -two, one) == zero && __hisnan(__hfma_relu(nan, one, one)));
  EXPECT(hrint(half(v(2.5f))) == two && hfloor(half(v(1.5f))) == one &&
         hceil(half(v(1.5f))) == two);
  EXPECT(hexp2(one) == two && hlog2(two) == one && float(hrcp(two)) == 0.5f);

  const half2 pair = __halves2half2(one, two), swapped = __lowhigh2highlow(pair);
  EXPECT(__low2half(swapped) == two && __high2float(swapped) == 1 && sizeof pair == 4);
  EXPECT(__hbeq2(__lows2half2(pair, swapped), pair) && __high2half2(pair).x == two);
  EXPECT(__hlt2(pair, swapped).x == one && __hlt2(pair, swapped).y == zero);
  EXPECT(__hgt2_mask(pair, swapped) == 0xffff0000 && !__hblt2(pair, swapped));
  EXPECT(pair == pair && pair != swapped && !(pair != __half2half2(one)));
  EXPECT(__half22float2(__h2div(pair, swapped)).x == 0.5f && __hneg2(pair).y == -two);
  EXPECT(__hcmadd(pair, swapped, pair).x == one && float(__hcmadd(pair, swapped, pair).y) == 7);
  EXPECT(h2sqrt(pair * pair) == pair && __float22half2_rn(make_float2(1, 2)) == pair);
}

__device__ void check_bfloat(int* failed, Hide v) {
  const __nv_bfloat16 one = v(1.f), two = v(2.f), nan = v(NAN);
  EXPECT(__bfloat16_as_ushort(one) == 0x3f80 && __ushort_as_bfloat16(0x4000) == two);
  EXPECT(__hisnan(__float2bfloat16(__int_as_float(v(0x7f800001)))) && __hisnan(nan + one));
  EXPECT(float(__int2bfloat16_rn(v((257 << 22) + 1))) == 0x102p22f);
  EXPECT(float(__ll2bfloat16_rn(v((257LL << 54) + 1))) == 0x102p54f);
  EXPECT(__bfloat162int_rz(v(1e20f)) == INT_MAX && __bfloat162uint_ru(v(1.5f)) == 2);
  EXPECT(float(__hfma(__nv_bfloat16(v(7.f)), v(37.f), v(-0x1p-100f))) == 258);
  EXPECT(__habs(-two) == two && hsqrt(two * two) == two && __hdiv(two, two) == one);
  const __nv_bfloat162 pair = __halves2bfloat162(one, two);
  EXPECT(__high2bfloat16(__hfma2(pair, pair, -pair)) == two && __low2float(pair) == 1);
}

__global__ void narrow_edges(int* failed, int zero) {
  failed[0] = 0;
  check_casts(failed, {zero});
  check_half(failed, {zero});
  check_bfloat(failed, {zero});
}
