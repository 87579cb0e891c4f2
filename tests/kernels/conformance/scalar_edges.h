// Edge values of the intrinsics that need no header, for kernels and for jit functions.
#pragma once

#define EXPECT(...) \
  if (!(__VA_ARGS__)) failed[++failed[0]] = __LINE__

// Hides a constant behind a zero that arrives at run time, so that the hardware does the work.
struct Hide {
  int zero;

  template <class T>
  __device__ T operator()(T value) const {
    return zero == 0 ? value : T(zero);
  }
};

__device__ inline void check_conversions(int* failed, Hide v) {
  EXPECT(__float2int_rn(v(2.5f)) == 2 && __float2int_rn(v(-3.5f)) == -4);
  EXPECT(__float2int_rz(v(-2.9f)) == -2 && __float2int_rd(v(-2.1f)) == -3);
  EXPECT(__float2int_ru(v(2.1f)) == 3 && __double2int_rn(v(0.5)) == 0);
  EXPECT(__float2int_rn(v(3e9f)) == INT_MAX && __float2int_rd(v(-INFINITY)) == INT_MIN);
  EXPECT(__float2int_rz(v(0x1.fffffep30f)) == 0x7fffff80 && __float2int_rz(v(0x1p31f)) == INT_MAX);
  EXPECT(__float2uint_rd(v(-0.5f)) == 0 && __float2uint_ru(v(5e9f)) == UINT_MAX);
  EXPECT(__float2ll_rn(v(1e19f)) == LLONG_MAX && __float2ull_rz(v(-1.f)) == 0);
  EXPECT(__double2int_ru(v(2147483647.5)) == INT_MAX && __double2uint_rn(v(4e9)) == 4000000000u);
  EXPECT(__double2ll_rd(v(-1e19)) == LLONG_MIN && __double2ull_ru(v(2e19)) == ULLONG_MAX);
  EXPECT(__float2int_rn(v(NAN)) == 0 && __float2uint_rz(v(NAN)) == 0);
  EXPECT(__float2ll_rn(v(NAN)) == LLONG_MIN && __float2ull_rn(v(NAN)) == 1ull << 63);
  EXPECT(__double2int_rn(v(double(NAN))) == INT_MIN &&
         __double2uint_rn(v(double(NAN))) == 1u << 31);
  EXPECT(__double2ll_rz(v(double(NAN))) == LLONG_MIN);
  EXPECT(lrintf(v(1e30f)) == LONG_MAX && llrint(v(-1e30)) == LLONG_MIN && lrint(v(2.5)) == 2);
  EXPECT(lround(v(1e30)) == LONG_MAX && llroundf(v(1e30f)) == LLONG_MAX && lroundf(v(-2.5f)) == -3);
  EXPECT(__float_as_int(v(-2.f)) == int(0xc0000000) && __float_as_uint(v(1.f)) == 0x3f800000);
  EXPECT(__int_as_float(v(1)) == 0x1p-149f && __uint_as_float(v(0x40400000u)) == 3);
  EXPECT(__double_as_longlong(v(1.0)) == 0x3ffLL << 52 && __longlong_as_double(v(1LL << 62)) == 2);
  EXPECT(__double2hiint(v(-2.0)) == int(0xc0000000) && __double2loint(v(1 + 0x1p-52)) == 1);
  EXPECT(__hiloint2double(v(0x3ff00000), -1) == 1 + 0xffffffffp-52);
  EXPECT(__isnanf(v(NAN)) && __isinf(v(HUGE_VAL)) && __finitef(v(1.f)) && __signbitf(v(-0.f)));
  EXPECT(__int2double_rn(v(INT_MIN)) == -0x1p31 && __uint2double_rn(v(UINT_MAX)) == 0x1p32 - 1);
}

__device__ inline void check_bits(int* failed, Hide v) {
  EXPECT(__clz(v(0)) == 32 && __clz(v(-1)) == 0 && __clzll(v(0LL)) == 64 && __clzll(v(5LL)) == 61);
  EXPECT(__ffs(v(0)) == 0 && __ffs(v(INT_MIN)) == 32 && __ffsll(v(1LL << 40)) == 41);
  EXPECT(__popc(v(~0u)) == 32 && __popcll(v(~0ull)) == 64);
  EXPECT(__brev(v(6u)) == 0x60000000 && __brevll(v(1ull)) == 1ull << 63);
  EXPECT(__byte_perm(v(0x33221100u), 0x77665544, v(0x7250u)) == 0x77225500);
  EXPECT(__byte_perm(v(0x33221180u), 0xf7665544, v(0xabcdf918u)) == 0xf7111180);
  EXPECT(__funnelshift_l(v(0x80000000u), 1, v(33u)) == 3 && __funnelshift_l(5, 7, v(32u)) == 7);
  EXPECT(__funnelshift_r(v(2u), 1, v(33u)) == 0x80000001 && __funnelshift_r(5, 7, v(32u)) == 5);
  EXPECT(__funnelshift_lc(5, 7, v(40u)) == 5 && __funnelshift_rc(5, 7, v(40u)) == 7);
  EXPECT(__fns(v(0xaaaaaaaau), 3, 1) == 3 && __fns(v(0xaaaaaaaau), 2, 3) == 7);
  EXPECT(__fns(v(0xaaaaaaaau), 2, -1) == 1 && __fns(v(0xaaaaaaaau), 2, 0) == ~0u);
  EXPECT(__fns(v(0xaaaaaaaau), 3, 0) == 3 && __fns(v(0xaaaaaaaau), 28, 3) == ~0u);
}

__device__ inline void check_integers(int* failed, Hide v) {
  EXPECT(__mul24(v(0x7f800000), 2) == -0x1000000 && __umul24(v(0xff800000u), 2) == 0x1000000);
  EXPECT(__mulhi(v(-1), 5) == -1 && __umulhi(v(~0u), ~0u) == ~1u);
  EXPECT(__mul64hi(v(LLONG_MIN), 6) == -3 && __umul64hi(v(~0ull), 6) == 5);
  EXPECT(__hadd(v(INT_MAX), INT_MAX) == INT_MAX && __hadd(v(-3), 0) == -2 &&
         __rhadd(v(-3), 0) == -1);
  EXPECT(__uhadd(v(~0u), ~1u) == ~1u && __urhadd(v(~0u), ~1u) == ~0u);
  EXPECT(__sad(v(INT_MIN), INT_MAX, 2) == 1 && __usad(v(3u), 10, 100) == 107);
  EXPECT(__dp4a(v(0x01ff0280), 0x02020202, 7) == -245 && __dp4a(v(0xff000001u), ~0u, 1u) == 65281);
  EXPECT(__dp2a_lo(v(int(0xffff0002)), 0x01020304, 0) == 5);
  EXPECT(__dp2a_hi(v(0xffff0002u), 0x01020304u, 1u) == 65540);
  EXPECT(umin(v(-1), 1) == 1 && umax(v(-1), 1) == ~0u && llmin(v(-1), 1) == -1);
  EXPECT(llmax(v(-1), 1) == 1 && ullmin(v(-1), 1) == 1 && ullmax(v(-1), 1) == ~0ull);
  EXPECT(sizeof(uint) == 4 && sizeof(ushort) == 2 && sizeof(ulong) == 8);
}

__device__ inline void check_packed(int* failed, Hide v) {
  const unsigned a = v(0x807f01ffu), b = v(0x7f0102ffu);
  EXPECT(__vadd4(a, b) == 0xff8003fe && __vaddss4(a, b) == 0xff7f03fe);
  EXPECT(__vaddus4(a, b) == 0xff8003ff && __vadd2(a, b) == 0xff8004fe);
  EXPECT(__vsub4(a, b) == 0x017eff00 && __vsubss4(a, b) == 0x807eff00);
  EXPECT(__vsubus4(a, b) == 0x017e0000 && __vsubss2(a, b) == 0x8000ff00);
  EXPECT(__vabs4(a) == 0x807f0101 && __vabsss4(a) == 0x7f7f0101 && __vnegss4(a) == 0x7f81ff01);
  EXPECT(__vabsdiffu4(a, b) == 0x017e0100 && __vabsdiffs4(a, b) == 0xff7e0100);
  EXPECT(__vsadu4(a, b) == 128 && __vsads4(a, b) == 382 && __vsadu2(a, b) == 0x27e);
  EXPECT(__vavgu4(a, b) == 0x804002ff && __vhaddu4(a, b) == 0x7f4001ff);
  EXPECT(__vavgs4(a, b) == 0xff4002ff);
  EXPECT(__vmaxs4(a, b) == 0x7f7f02ff && __vminu4(a, b) == 0x7f0101ff);
  EXPECT(__vcmpeq4(a, b) == 0xff && __vcmpgts4(a, b) == 0xff0000 && __vcmpgeu2(a, b) == 0xffff0000);
  EXPECT(__vsetne4(a, b) == 0x01010100 && __vsetlts2(a, b) == 0x00010001);

  bool high, low;
  EXPECT(__vimax3_s32(v(-4), 7, 2) == 7 && __vimin3_u32(v(~0u), 7, 9) == 7);
  EXPECT(__viaddmin_s32(v(-4), 1, 2) == -3 && __viaddmin_s32_relu(v(-4), 1, 2) == 0);
  EXPECT(__vimax_s16x2_relu(a, 0xfffe0001) == 0x1ff && __viaddmax_u16x2(a, b, 0x500) == 0xff800500);
  EXPECT(__vibmax_s32(v(3), 3, &low) == 3 && low && __vibmin_u32(v(4u), 3, &low) == 3 && !low);
  EXPECT(__vibmin_u16x2(a, b, &high, &low) == 0x7f0101ff && !high && low);
}

__device__ inline void check_floats(int* failed, Hide v) {
  EXPECT(__saturatef(v(-1.f)) == 0 && __saturatef(v(0.25f)) == 0.25f && __saturatef(v(9.f)) == 1);
  EXPECT(__saturatef(v(NAN)) == 0 && fminf(v(NAN), 1) == 1 && fmax(v(2.0), NAN) == 2);
  EXPECT(__fdividef(v(0x1p127f), v(0x1p127f)) == 0 && fdividef(v(0x1p127f), v(0x1p127f)) == 1);
  EXPECT(isnan(__powf(v(-2.f), v(2.f))) && __expf(v(-INFINITY)) == 0 &&
         __logf(v(0.f)) == -INFINITY);
  const float above = v(1 + 0x1p-13f), below = v(1 - 0x1p-13f);
  EXPECT(__fmul_rn(above, below) - 1 == 0 && __fmaf_rn(above, below, -1) == -0x1p-26f);
  EXPECT(__dadd_rn(v(1 + 0x1p-27) * v(1 - 0x1p-27), -1) == 0);
  EXPECT(sinpi(v(1e300)) == 0 && signbit(sinpif(v(-3.f))) && !signbit(sinpi(v(1.0))));
  EXPECT(cospi(v(0.5)) == 0 && cospif(v(3.f)) == -1 && isnan(sinpif(v(INFINITY))));
  EXPECT(erfinv(v(1.0)) == INFINITY && erfinvf(v(-1.f)) == -INFINITY && isnan(erfinv(v(1.5))));
  EXPECT(erfcinv(v(0.0)) == INFINITY && erfcinvf(v(2.f)) == -INFINITY && erfcinv(v(1.0)) == 0);
  EXPECT(fabs(erfcinv(v(1e-300)) - 26.209469960516124) < 1e-13 && isnan(erfcinvf(v(-1.f))));
  EXPECT(erfcx(v(double(INFINITY))) == 0 && erfcx(v(-30.0)) == INFINITY && isnan(erfcxf(v(NAN))));
  EXPECT(normcdf(v(double(-INFINITY))) == 0 && normcdff(v(INFINITY)) == 1);
  EXPECT(normcdfinv(v(0.0)) == -INFINITY && normcdfinvf(v(1.f)) == INFINITY);
  EXPECT(fabs(norm3d(v(2e300), 3e300, 6e300) / 7e300 - 1) < 1e-15);
  EXPECT(norm3df(v(INFINITY), NAN, 0) == INFINITY && rhypot(v(0.0), 0.0) == INFINITY);
  EXPECT(rsqrtf(v(0.f)) == INFINITY && rcbrt(v(-0.0)) == -INFINITY && ilogb(v(0.0)) == INT_MIN);
  EXPECT(fabs(jn(2, v(1.0)) - 0.11490348493190048) < 5e-12 && ynf(2, v(0.f)) == -INFINITY);
}

__device__ inline void check_scalars(int* failed, int zero) {
  failed[0] = 0;
  check_conversions(failed, {zero});
  check_bits(failed, {zero});
  check_integers(failed, {zero});
  check_packed(failed, {zero});
  check_floats(failed, {zero});
}
