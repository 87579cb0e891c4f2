// A pair of 16-bit numbers, such as __half2. Takes the macros of <jitrun/narrow.h>, and:
//   JITRUN_PAIR, JITRUN_PAIR_RAW  the names of the type and of a struct of its bits

#include <jitrun/vectors.h>

#define Narrow JITRUN_NARROW
#define Pair JITRUN_PAIR

struct alignas(4) JITRUN_PAIR_RAW {
  uint16_t x, y;
};

struct alignas(4) Pair {
  using Format = Narrow::Format;

  Narrow x, y;

  Pair() = default;
  JITRUN_INLINE constexpr Pair(Narrow x, Narrow y) : x(x), y(y) {}
  JITRUN_INLINE constexpr Pair(JITRUN_PAIR_RAW raw)
      : x(Narrow::Raw{raw.x}), y(Narrow::Raw{raw.y}) {}
  JITRUN_INLINE operator JITRUN_PAIR_RAW() const { return {Narrow::Raw(x).x, Narrow::Raw(y).x}; }

  JITRUN_INLINE Pair operator+() const { return *this; }
  JITRUN_INLINE Pair operator-() const { return {-x, -y}; }
  JITRUN_INLINE Pair& operator++() { return *this = {++x, ++y}; }
  JITRUN_INLINE Pair& operator--() { return *this = {--x, --y}; }
  JITRUN_INLINE Pair operator++(int) { return {x++, y++}; }
  JITRUN_INLINE Pair operator--(int) { return {x--, y--}; }
};

JITRUN_INTRINSIC Pair JITRUN_NAMED(make_, 2)(Narrow x, Narrow y) { return {x, y}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__halves2, 2)(Narrow x, Narrow y) { return {x, y}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
JITRUN_INTRINSIC float2 JITRUN_NAMED(__, 22float2)(Pair a) { return {a.x, a.y}; }
JITRUN_INTRINSIC Narrow JITRUN_NAMED(__low2, )(Pair a) { return a.x; }
JITRUN_INTRINSIC Narrow JITRUN_NAMED(__high2, )(Pair a) { return a.y; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__low2, 2)(Pair a) { return {a.x, a.x}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__high2, 2)(Pair a) { return {a.y, a.y}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__lows2, 2)(Pair a, Pair b) { return {a.x, b.x}; }
JITRUN_INTRINSIC Pair JITRUN_NAMED(__highs2, 2)(Pair a, Pair b) { return {a.y, b.y}; }
JITRUN_INTRINSIC float __low2float(Pair a) { return a.x; }
JITRUN_INTRINSIC float __high2float(Pair a) { return a.y; }
JITRUN_INTRINSIC Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }

#define JITRUN_OF_ONE(name, each) \
  JITRUN_INTRINSIC Pair name(Pair a) { return {each(a.x), each(a.y)}; }
#define JITRUN_OF_TWO(name, each) \
  JITRUN_INTRINSIC Pair name(Pair a, Pair b) { return {each(a.x, b.x), each(a.y, b.y)}; }
#define JITRUN_OF_THREE(name, each)                    \
  JITRUN_INTRINSIC Pair name(Pair a, Pair b, Pair c) { \
    return {each(a.x, b.x, c.x), each(a.y, b.y, c.y)}; \
  }
#define JITRUN_MATH(name) JITRUN_OF_ONE(h2##name, h##name)
#define JITRUN_ARITHMETIC(op, name, each) \
  JITRUN_OF_TWO(name, each)               \
  JITRUN_OF_TWO(operator op, each)        \
  JITRUN_INTRINSIC Pair& operator op## = (Pair & a, Pair b) { return a = name(a, b); }
#define JITRUN_COMPARISON(name)                                               \
  JITRUN_OF_TWO(__h##name##2, __h##name)                                      \
  JITRUN_INTRINSIC bool __hb##name##2(Pair a, Pair b) {                       \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
  }                                                                           \
  JITRUN_INTRINSIC unsigned __h##name##2_mask(Pair a, Pair b) {               \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }
#define JITRUN_COMPARISONS(op, name, behind_op) \
  JITRUN_COMPARISON(name)                       \
  JITRUN_COMPARISON(name##u)                    \
  JITRUN_INTRINSIC bool operator op(Pair a, Pair b) { return behind_op(a, b); }

JITRUN_ARITHMETIC(+, __hadd2, __hadd)
JITRUN_ARITHMETIC(-, __hsub2, __hsub)
JITRUN_ARITHMETIC(*, __hmul2, __hmul)
JITRUN_ARITHMETIC(/, __h2div, __hdiv)

// Each operator, != too, asks whether both halves compare so.
JITRUN_COMPARISONS(==, eq, __hbeq2)
JITRUN_COMPARISONS(!=, ne, __hbneu2)
JITRUN_COMPARISONS(<, lt, __hblt2)
JITRUN_COMPARISONS(<=, le, __hble2)
JITRUN_COMPARISONS(>, gt, __hbgt2)
JITRUN_COMPARISONS(>=, ge, __hbge2)

JITRUN_OF_ONE(__hneg2, __hneg)
JITRUN_OF_ONE(__habs2, __habs)
JITRUN_OF_ONE(__hisnan2, __hisnan)
JITRUN_OF_TWO(__hadd2_rn, __hadd_rn)
JITRUN_OF_TWO(__hsub2_rn, __hsub_rn)
JITRUN_OF_TWO(__hmul2_rn, __hmul_rn)
JITRUN_OF_TWO(__hadd2_sat, __hadd_sat)
JITRUN_OF_TWO(__hsub2_sat, __hsub_sat)
JITRUN_OF_TWO(__hmul2_sat, __hmul_sat)
JITRUN_OF_TWO(__hmin2, __hmin)
JITRUN_OF_TWO(__hmax2, __hmax)
JITRUN_OF_TWO(__hmin2_nan, __hmin_nan)
JITRUN_OF_TWO(__hmax2_nan, __hmax_nan)
JITRUN_OF_THREE(__hfma2, __hfma)
JITRUN_OF_THREE(__hfma2_sat, __hfma_sat)
JITRUN_OF_THREE(__hfma2_relu, __hfma_relu)

JITRUN_MATH(sqrt)
JITRUN_MATH(rsqrt)
JITRUN_MATH(rcp)
JITRUN_MATH(exp)
JITRUN_MATH(exp2)
JITRUN_MATH(exp10)
JITRUN_MATH(log)
JITRUN_MATH(log2)
JITRUN_MATH(log10)
JITRUN_MATH(sin)
JITRUN_MATH(cos)
JITRUN_MATH(tanh)
JITRUN_MATH(tanh_approx)
JITRUN_MATH(ceil)
JITRUN_MATH(floor)
JITRUN_MATH(rint)
JITRUN_MATH(trunc)

// a * b + c, as complex numbers.
JITRUN_INTRINSIC Pair __hcmadd(Pair a, Pair b, Pair c) {
  return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

// As on the GPU, each half is updated on its own.
JITRUN_INTRINSIC Pair atomicAdd(Pair* address, Pair value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#undef JITRUN_OF_ONE
#undef JITRUN_OF_TWO
#undef JITRUN_OF_THREE
#undef JITRUN_MATH
#undef JITRUN_ARITHMETIC
#undef JITRUN_COMPARISON
#undef JITRUN_COMPARISONS
#undef Narrow
#undef Pair
