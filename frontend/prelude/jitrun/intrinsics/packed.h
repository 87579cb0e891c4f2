// CUDA's arithmetic on the four bytes, or the two halves, of a word: __vadd4, __dp4a and their kin.
#pragma once

#ifndef __CUDACC_RTC__

#include <jitrun/base.h>

namespace jitrun::detail {

template <class Part>
JITRUN_INLINE inline int part_of(unsigned word, int k) {
  return Part(word >> 8 * sizeof(Part) * k);
}

template <class Part>
JITRUN_INLINE inline int clamp_to(int x) {
  constexpr int values = 1 << 8 * sizeof(Part), least = Part(-1) < 0 ? -values / 2 : 0;
  return min(max(x, least), least + values - 1);
}

// Each part's result is cut to the part's width. They are then packed, or with `Sum` added up.
template <class Part, bool Sum, class Op>
JITRUN_INLINE inline unsigned for_each_part(unsigned x, unsigned y, Op op) {
  constexpr int bits = 8 * sizeof(Part);
  unsigned word = 0;
  for (int k = 0; k < 32 / bits; ++k) {
    const unsigned result = op(part_of<Part>(x, k), part_of<Part>(y, k)) & ((1 << bits) - 1);
    word += Sum ? result : result << bits * k;
  }
  return word;
}

// The parts of a, times as many bytes of b from the `first` on, added to `sum`.
template <class Part, class Byte>
JITRUN_INLINE inline unsigned dot_of_parts(unsigned a, unsigned b, int first, unsigned sum) {
  for (int k = 0; k < 4 / sizeof(Part); ++k)
    sum += part_of<Part>(a, k) * part_of<Byte>(b, first + k);
  return sum;
}

}  // namespace jitrun::detail

#define JITRUN_PARTS(name, Type, sum, ...)                                                         \
  template <class Part = Type>                                                                     \
  JITRUN_INLINE inline unsigned name(unsigned x, unsigned y) {                                     \
    using namespace jitrun::detail;                                                                \
    return for_each_part<Part, sum>(x, y, [](int a, int b) JITRUN_INLINE { return __VA_ARGS__; }); \
  }
#define JITRUN_BOTH_WIDTHS(name, Int, sum, ...)      \
  JITRUN_PARTS(name##2, Int##16_t, sum, __VA_ARGS__) \
  JITRUN_PARTS(name##4, Int##8_t, sum, __VA_ARGS__)
#define JITRUN_BOTH_SIGNS(name, sum, ...)            \
  JITRUN_BOTH_WIDTHS(name##s, int, sum, __VA_ARGS__) \
  JITRUN_BOTH_WIDTHS(name##u, uint, sum, __VA_ARGS__)

JITRUN_BOTH_WIDTHS(__vadd, int, false, a + b)
JITRUN_BOTH_WIDTHS(__vsub, int, false, a - b)
JITRUN_BOTH_WIDTHS(__vaddss, int, false, clamp_to<Part>(a + b))
JITRUN_BOTH_WIDTHS(__vsubss, int, false, clamp_to<Part>(a - b))
JITRUN_BOTH_WIDTHS(__vaddus, uint, false, clamp_to<Part>(a + b))
JITRUN_BOTH_WIDTHS(__vsubus, uint, false, clamp_to<Part>(a - b))
JITRUN_BOTH_WIDTHS(__vhaddu, uint, false, (a + b) / 2)
JITRUN_BOTH_WIDTHS(__vcmpeq, int, false, -(a == b))
JITRUN_BOTH_WIDTHS(__vcmpne, int, false, -(a != b))
JITRUN_BOTH_WIDTHS(__vseteq, int, false, a == b)
JITRUN_BOTH_WIDTHS(__vsetne, int, false, a != b)
JITRUN_BOTH_SIGNS(__vavg, false, (a + b + (a + b >= 0)) >> 1)
JITRUN_BOTH_SIGNS(__vmin, false, min(a, b))
JITRUN_BOTH_SIGNS(__vmax, false, max(a, b))
JITRUN_BOTH_SIGNS(__vabsdiff, false, abs(a - b))
JITRUN_BOTH_SIGNS(__vsad, true, abs(a - b))
JITRUN_BOTH_SIGNS(__vcmplt, false, -(a < b))
JITRUN_BOTH_SIGNS(__vcmple, false, -(a <= b))
JITRUN_BOTH_SIGNS(__vcmpgt, false, -(a > b))
JITRUN_BOTH_SIGNS(__vcmpge, false, -(a >= b))
JITRUN_BOTH_SIGNS(__vsetlt, false, a < b)
JITRUN_BOTH_SIGNS(__vsetle, false, a <= b)
JITRUN_BOTH_SIGNS(__vsetgt, false, a > b)
JITRUN_BOTH_SIGNS(__vsetge, false, a >= b)

#undef JITRUN_PARTS
#undef JITRUN_BOTH_WIDTHS
#undef JITRUN_BOTH_SIGNS

JITRUN_INTRINSIC unsigned __vneg2(unsigned x) { return __vsub2(0, x); }
JITRUN_INTRINSIC unsigned __vneg4(unsigned x) { return __vsub4(0, x); }
JITRUN_INTRINSIC unsigned __vnegss2(unsigned x) { return __vsubss2(0, x); }
JITRUN_INTRINSIC unsigned __vnegss4(unsigned x) { return __vsubss4(0, x); }
JITRUN_INTRINSIC unsigned __vabs2(unsigned x) { return __vabsdiffs2(x, 0); }
JITRUN_INTRINSIC unsigned __vabs4(unsigned x) { return __vabsdiffs4(x, 0); }
JITRUN_INTRINSIC unsigned __vabsss2(unsigned x) { return __vmaxs2(x, __vnegss2(x)); }
JITRUN_INTRINSIC unsigned __vabsss4(unsigned x) { return __vmaxs4(x, __vnegss4(x)); }

// The template takes vector types, such as char4.
#define JITRUN_DOT(name, bits, first)                                                \
  JITRUN_INTRINSIC int name(int a, int b, int c) {                                   \
    return jitrun::detail::dot_of_parts<int##bits##_t, int8_t>(a, b, first, c);      \
  }                                                                                  \
  JITRUN_INTRINSIC unsigned name(unsigned a, unsigned b, unsigned c) {               \
    return jitrun::detail::dot_of_parts<uint##bits##_t, uint8_t>(a, b, first, c);    \
  }                                                                                  \
  template <class A, class B, class Sum>                                             \
    requires(__is_class(A) && __is_class(B))                                         \
  JITRUN_INLINE inline Sum name(A a, B b, Sum c) {                                   \
    return jitrun::detail::dot_of_parts<decltype(a.x), decltype(b.x)>(               \
        __builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), first, c); \
  }

JITRUN_DOT(__dp4a, 8, 0)
JITRUN_DOT(__dp2a_lo, 16, 0)
JITRUN_DOT(__dp2a_hi, 16, 2)

#undef JITRUN_DOT

#endif
