// Python's arithmetic, and what else translated Python functions need. C++ source may use it too.
//
// None of these traps. As in NumPy, an integer divided by 0 gives 0.
#pragma once

#include <jitrun/prange.h>
#include <jitrun/views.h>

namespace jitrun {

/// `a % b`, which has the sign of `b`.
template <class T>
JITRUN_INLINE T floor_mod(T a, T b) {
  if constexpr (detail::Integer<T>) {
    if (b == 0 || (b < 0 && b == T(-1))) return 0;
    const T rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  } else {
    const T rest = std::fmod(a, b);
    return rest == 0 ? std::copysign(T(0), b) : (rest < 0) != (b < 0) ? rest + b : rest;
  }
}

/// `a // b`.
template <class T>
JITRUN_INLINE T floor_divide(T a, T b) {
  if constexpr (detail::Integer<T>) {
    if (b == 0 || (b < 0 && b == T(-1))) return T(uint64_t(a) * uint64_t(b));
    const T rest = a % b;
    return a / b - (rest != 0 && (rest < 0) != (b < 0));
  } else {
    if (b == 0) return a / b;
    // The remainder is exact, so this quotient is all but whole. floor(a / b) may be 1 too high.
    const T rest = std::fmod(a, b);
    const T whole = std::rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return whole == 0 ? std::copysign(T(0), a / b) : whole;
  }
}

/// By squaring. An integer wraps, and its negative powers round toward 0.
template <class T>
JITRUN_INLINE T power(T base, int64_t exponent) {
  if constexpr (detail::is_same<T, int64_t>) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
    return T(power(uint64_t(base), exponent < 0 ? exponent & 1 : exponent));
  } else {
    uint64_t left = exponent < 0 ? -uint64_t(exponent) : exponent;
    if constexpr (detail::Number<T> && !detail::Integer<T>) {
      if (left > 1 << 16) return T(std::pow(double(base), double(exponent)));
    }
    T product = T(1);
    for (; left != 0; left >>= 1, base *= base) {
      if ((left & 1) != 0) product *= base;
    }
    return exponent >= 0                           ? product
           : product == T(0) && detail::Integer<T> ? product
                                                   : T(1) / product;
  }
}

/// `round(x, digits)`.
inline double round_to(double x, int64_t digits) {
  const double scale = power(10.0, digits < 0 ? -digits : digits);
  const double scaled = digits < 0 ? x / scale : x * scale;
  if (!std::isfinite(scaled)) return x;
  return digits < 0 ? std::rint(scaled) * scale : std::rint(scaled) / scale;
}

inline int64_t gcd(int64_t a, int64_t b) {
  while (b != 0) {
    a = floor_mod(a, b);
    std::swap(a, b);
  }
  return a < 0 ? -a : a;
}

/// `len(range(start, stop, step))`.
JITRUN_INLINE inline int64_t range_size(int64_t start, int64_t stop, int64_t step) {
  if (step > 0) return start < stop ? detail::steps_between(start, stop, step) : 0;
  return stop < start ? detail::steps_between(stop, start, -uint64_t(step)) : 0;
}

struct multiplies {
  template <class T>
  JITRUN_INLINE T operator()(const T& a, const T& b) const {
    return a * b;
  }
};

/// The slice of `count` elements, from `first` on.
template <class Step>
JITRUN_INLINE slice run_of(int64_t first, int64_t count, Step step) {
  const int64_t end = first + count * step;
  return count == 0 ? slice(0, 0) : end < 0 ? slice(first, none, step) : slice(first, end, step);
}

/// As np.transpose with an order of the axes.
template <int... Axis, class T, int N>
JITRUN_INLINE ndarray<T, N> permuted(const ndarray<T, N>& view) {
  return detail::Views::permuted<T, Axis...>(view);
}

/// A view with these strides, in bytes.
template <class T, int N>
JITRUN_INLINE ndarray<T, N> strided(T* data, const int64_t (&shape)[N],
                                    const int64_t (&strides)[N]) {
  detail::may_make_strided_view<T>();
  abi::Slot slot{.shape = shape, .strides = strides};
  return detail::Arrays::make<T, N>(slot, data);
}

#ifdef __CUDACC__
/// The size of this launch's `extern __shared__` memory.
JITRUN_INLINE inline int64_t dynamic_shared_bytes() {
#if defined(__JITRUN_CPU__)
  return __jitrun_index(12);
#else
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
#endif
}
#endif

}  // namespace jitrun
