// A 16-bit floating-point type and its basic functions. Included once for each format, with:
//   JITRUN_NARROW, JITRUN_NARROW_RAW  the names of the type and of a struct of its bits
//   JITRUN_NARROW_FORMAT              a class that rounds to the bits, and widens them
//   JITRUN_NAMED(before, after)       pastes "half" or "bfloat16" into a function's name
//
// Arithmetic is done in float and rounded once, which gives the correctly rounded result. An
// operation on two such numbers yields another; with any other operand, the number becomes a float.
// As in CUDA, `+=` and its kin round their right operand first.

#define Narrow JITRUN_NARROW
#define JITRUN_FUNCTION JITRUN_INLINE inline

struct JITRUN_NARROW_RAW {
  uint16_t x;
};

struct Narrow {
  using Format = JITRUN_NARROW_FORMAT;
  using Raw = JITRUN_NARROW_RAW;

  Narrow() = default;
  JITRUN_INLINE constexpr Narrow(Raw raw) : bits_(raw.x) {}
  JITRUN_INLINE Narrow(float x) : bits_(Format::round(x)) {}
  JITRUN_INLINE Narrow(double x) : bits_(Format::round(x)) {}
  template <jitrun::detail::Integer T>
  JITRUN_INLINE Narrow(T x) : Narrow(Format::stand_in_for(+x)) {}
  // From the other format.
  template <class Other, class = typename Other::Format>
  JITRUN_INLINE explicit Narrow(Other x) : Narrow(float(x)) {}

  // As templates, these leave the type trivially copyable.
  template <class = void>
  JITRUN_INLINE Narrow(const volatile Narrow& x) : bits_(x.bits_) {}
  template <class = void>
  JITRUN_INLINE void operator=(const Narrow& x) volatile {
    bits_ = x.bits_;
  }

  JITRUN_INLINE operator Raw() const { return {bits_}; }
  // Comparisons and the math functions go through this.
  JITRUN_INLINE operator float() const { return Format::widen(bits_); }
  JITRUN_INLINE operator float() const volatile { return Format::widen(bits_); }

  // A conversion to a small integer saturates, unlike a float's.
  template <jitrun::detail::Integer T>
    requires(sizeof(T) < 4 && T(2) == 2)
  JITRUN_INLINE operator T() const {
    constexpr int values = 1 << 8 * sizeof(T), least = T(-1) < 0 ? -values / 2 : 0;
    const float x = *this;
    return x != x ? T(0) : T(min(max(x, float(least)), float(least + values - 1)));
  }

  JITRUN_INLINE Narrow& operator+=(Narrow x) { return *this = float(*this) + float(x); }
  JITRUN_INLINE Narrow& operator-=(Narrow x) { return *this = float(*this) - float(x); }
  JITRUN_INLINE Narrow& operator*=(Narrow x) { return *this = float(*this) * float(x); }
  JITRUN_INLINE Narrow& operator/=(Narrow x) { return *this = float(*this) / float(x); }

  JITRUN_INLINE Narrow& operator++() { return *this = float(*this) + 1; }
  JITRUN_INLINE Narrow& operator--() { return *this = float(*this) - 1; }

  JITRUN_INLINE Narrow operator++(int) {
    const Narrow old = *this;
    ++*this;
    return old;
  }

  JITRUN_INLINE Narrow operator--(int) {
    const Narrow old = *this;
    --*this;
    return old;
  }

  JITRUN_INLINE Narrow operator+() const { return *this; }
  JITRUN_INLINE Narrow operator-() const { return Raw{uint16_t(bits_ ^ 0x8000)}; }

 private:
  uint16_t bits_;
};

// Templates, so that a mixed operation finds only the built-in operator.
#define JITRUN_OPERATOR(op, name)               \
  template <class H>                            \
    requires jitrun::detail::is_same<H, Narrow> \
  JITRUN_FUNCTION H operator op(H a, H b) {     \
    return float(a) op float(b);                \
  }                                             \
  JITRUN_FUNCTION Narrow name(Narrow a, Narrow b) { return float(a) op float(b); }

JITRUN_OPERATOR(+, __hadd)
JITRUN_OPERATOR(-, __hsub)
JITRUN_OPERATOR(*, __hmul)
JITRUN_OPERATOR(/, __hdiv)

#undef JITRUN_OPERATOR

JITRUN_FUNCTION Narrow JITRUN_NAMED(__float2, )(float x) { return x; }
JITRUN_FUNCTION Narrow JITRUN_NAMED(__float2, _rn)(float x) { return x; }
JITRUN_FUNCTION Narrow JITRUN_NAMED(__double2, )(double x) { return x; }
JITRUN_FUNCTION Narrow JITRUN_NAMED(__int2, _rn)(int x) { return x; }
JITRUN_FUNCTION float JITRUN_NAMED(__, 2float)(Narrow x) { return x; }

JITRUN_FUNCTION uint16_t JITRUN_NAMED(__, _as_ushort)(Narrow x) { return Narrow::Raw(x).x; }
JITRUN_FUNCTION int16_t JITRUN_NAMED(__, _as_short)(Narrow x) { return Narrow::Raw(x).x; }
JITRUN_FUNCTION Narrow JITRUN_NAMED(__ushort_as_, )(uint16_t bits) { return Narrow::Raw{bits}; }
JITRUN_FUNCTION Narrow JITRUN_NAMED(__short_as_, )(int16_t bits) {
  return Narrow::Raw{uint16_t(bits)};
}

JITRUN_FUNCTION Narrow __hfma(Narrow a, Narrow b, Narrow c) {
  return Narrow::Format::fused(a, b, c);
}
JITRUN_FUNCTION Narrow __hneg(Narrow x) { return -x; }
JITRUN_FUNCTION Narrow __habs(Narrow x) { return Narrow::Raw{uint16_t(Narrow::Raw(x).x & 0x7fff)}; }

JITRUN_FUNCTION int signbit(Narrow x) { return Narrow::Raw(x).x >> 15; }
JITRUN_FUNCTION int isfinite(Narrow x) {
  return Narrow::Raw(__habs(x)).x < Narrow::Format::infinity;
}
JITRUN_FUNCTION int isinf(Narrow x) { return Narrow::Raw(__habs(x)).x == Narrow::Format::infinity; }
JITRUN_FUNCTION int isnan(Narrow x) { return Narrow::Raw(__habs(x)).x > Narrow::Format::infinity; }
JITRUN_FUNCTION bool __hisnan(Narrow x) { return isnan(x); }
JITRUN_FUNCTION int __hisinf(Narrow x) { return signbit(x) ? -isinf(x) : isinf(x); }

JITRUN_FUNCTION bool __heq(Narrow a, Narrow b) { return float(a) == float(b); }
JITRUN_FUNCTION bool __hne(Narrow a, Narrow b) {
  return float(a) < float(b) || float(a) > float(b);
}
JITRUN_FUNCTION bool __hlt(Narrow a, Narrow b) { return float(a) < float(b); }
JITRUN_FUNCTION bool __hle(Narrow a, Narrow b) { return float(a) <= float(b); }
JITRUN_FUNCTION bool __hgt(Narrow a, Narrow b) { return float(a) > float(b); }
JITRUN_FUNCTION bool __hge(Narrow a, Narrow b) { return float(a) >= float(b); }

// These pass over a NaN, and put -0 below +0.
JITRUN_FUNCTION Narrow __hmin(Narrow a, Narrow b) {
  return isnan(b) || __hlt(a, b) || (__heq(a, b) && signbit(a)) ? a : b;
}
JITRUN_FUNCTION Narrow __hmax(Narrow a, Narrow b) { return -__hmin(-a, -b); }

JITRUN_FUNCTION Narrow hsqrt(Narrow x) { return sqrtf(x); }
JITRUN_FUNCTION Narrow hrsqrt(Narrow x) { return rsqrtf(x); }
JITRUN_FUNCTION Narrow hrcp(Narrow x) { return 1 / float(x); }
JITRUN_FUNCTION Narrow hexp(Narrow x) { return expf(x); }
JITRUN_FUNCTION Narrow hexp2(Narrow x) { return exp2f(x); }
JITRUN_FUNCTION Narrow hexp10(Narrow x) { return exp10f(x); }
JITRUN_FUNCTION Narrow hlog(Narrow x) { return logf(x); }
JITRUN_FUNCTION Narrow hlog2(Narrow x) { return log2f(x); }
JITRUN_FUNCTION Narrow hlog10(Narrow x) { return log10f(x); }
JITRUN_FUNCTION Narrow hsin(Narrow x) { return sinf(x); }
JITRUN_FUNCTION Narrow hcos(Narrow x) { return cosf(x); }
JITRUN_FUNCTION Narrow htanh(Narrow x) { return tanhf(x); }
JITRUN_FUNCTION Narrow hceil(Narrow x) { return ceilf(x); }
JITRUN_FUNCTION Narrow hfloor(Narrow x) { return floorf(x); }
JITRUN_FUNCTION Narrow hrint(Narrow x) { return rintf(x); }
JITRUN_FUNCTION Narrow htrunc(Narrow x) { return truncf(x); }

#undef Narrow
#undef JITRUN_FUNCTION
