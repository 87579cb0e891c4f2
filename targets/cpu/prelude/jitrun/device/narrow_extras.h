// What kernels have for a 16-bit type beyond <jitrun/narrow.h>, whose macros this takes too:
// conversions with a rounding mode, more arithmetic and comparisons, and atomicAdd.

#include <jitrun/intrinsics/exact.h>
#include <jitrun/intrinsics/fast_math.h>

#define Narrow JITRUN_NARROW

// JITRUN_ROUNDED pastes its name, so the name has to be expanded first.
#define JITRUN_EXPANDED(...) JITRUN_ROUNDED(__VA_ARGS__)
#define JITRUN_CONVERSIONS(T, name)                                                        \
  JITRUN_EXPANDED(T, JITRUN_NAMED(__, 2##name), (Narrow x), to_integer<mode, T>(float(x))) \
  JITRUN_EXPANDED(Narrow, JITRUN_NAMED(__##name##2, ), (T x),                              \
                  narrow<mode, Narrow>(Narrow::Format::stand_in_for(+x)))

JITRUN_CONVERSIONS(short, short)
JITRUN_CONVERSIONS(unsigned short, ushort)
JITRUN_CONVERSIONS(int, int)
JITRUN_CONVERSIONS(unsigned, uint)
JITRUN_CONVERSIONS(long long, ll)
JITRUN_CONVERSIONS(unsigned long long, ull)
JITRUN_EXPANDED(Narrow, JITRUN_NAMED(__float2, ), (float x), narrow<mode, Narrow>(x))

#undef JITRUN_EXPANDED
#undef JITRUN_CONVERSIONS

JITRUN_INTRINSIC int8_t JITRUN_NAMED(__, 2char_rz)(Narrow x) {
  return jitrun::detail::saturate<int8_t>(truncf(x));
}
JITRUN_INTRINSIC uint8_t JITRUN_NAMED(__, 2uchar_rz)(Narrow x) {
  return jitrun::detail::saturate<uint8_t>(truncf(x));
}

JITRUN_INTRINSIC Narrow __hadd_rn(Narrow a, Narrow b) {
  return jitrun::exact::add<jitrun::exact::Rounding::rn, float>(a, b);
}
JITRUN_INTRINSIC Narrow __hsub_rn(Narrow a, Narrow b) { return __hadd_rn(a, -b); }
JITRUN_INTRINSIC Narrow __hmul_rn(Narrow a, Narrow b) {
  return jitrun::exact::multiply<jitrun::exact::Rounding::rn, float>(a, b);
}

JITRUN_INTRINSIC Narrow __hadd_sat(Narrow a, Narrow b) { return __saturatef(a + b); }
JITRUN_INTRINSIC Narrow __hsub_sat(Narrow a, Narrow b) { return __saturatef(a - b); }
JITRUN_INTRINSIC Narrow __hmul_sat(Narrow a, Narrow b) { return __saturatef(a * b); }
JITRUN_INTRINSIC Narrow __hfma_sat(Narrow a, Narrow b, Narrow c) {
  return __saturatef(__hfma(a, b, c));
}

JITRUN_INTRINSIC Narrow __hmin_nan(Narrow a, Narrow b) {
  return isnan(a) ? a : isnan(b) ? b : __hmin(a, b);
}
JITRUN_INTRINSIC Narrow __hmax_nan(Narrow a, Narrow b) { return -__hmin_nan(-a, -b); }
JITRUN_INTRINSIC Narrow __hfma_relu(Narrow a, Narrow b, Narrow c) {
  return __hmax_nan(__hfma(a, b, c), Narrow(0.f));
}
JITRUN_INTRINSIC Narrow htanh_approx(Narrow x) { return htanh(x); }

// True where either is a NaN.
JITRUN_INTRINSIC bool __hequ(Narrow a, Narrow b) { return !__hne(a, b); }
JITRUN_INTRINSIC bool __hneu(Narrow a, Narrow b) { return !__heq(a, b); }
JITRUN_INTRINSIC bool __hltu(Narrow a, Narrow b) { return !__hge(a, b); }
JITRUN_INTRINSIC bool __hleu(Narrow a, Narrow b) { return !__hgt(a, b); }
JITRUN_INTRINSIC bool __hgtu(Narrow a, Narrow b) { return !__hle(a, b); }
JITRUN_INTRINSIC bool __hgeu(Narrow a, Narrow b) { return !__hlt(a, b); }

JITRUN_INTRINSIC Narrow atomicAdd(Narrow* address, Narrow value) {
  const auto add = [=](uint16_t old) { return Narrow::Raw(Narrow(Narrow::Raw{old}) + value).x; };
  return Narrow::Raw{jitrun::detail::atomic_update(reinterpret_cast<uint16_t*>(address), add)};
}

#undef Narrow
