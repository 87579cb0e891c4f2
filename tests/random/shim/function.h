// What docs/kernels.md gives a jit function, for g++ and for one thread.
//
// It shares no code with jitrun's prelude. Of the system's headers it takes only two small ones,
// since the others would cost more to compile than the programs do.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "abi.h"

#define __device__
#define __noinline__
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define memcpy __builtin_memcpy
#define memset __builtin_memset

inline void* operator new(size_t, void* place) noexcept { return place; }

template <class T, int N = 1>
struct ndarray {
  T* first;
  const long* extents;
  const long* strides;

  int64_t shape(int axis) const { return extents[axis < 0 ? axis + N : axis]; }
  int64_t size() const { return extents[0] * (N > 1 ? extents[1] : 1) * (N > 2 ? extents[2] : 1); }
  T* data() const { return first; }
  T& operator()(int64_t i, int64_t j) const { return (*this)[i][j]; }
  T& operator()(int64_t i, int64_t j, int64_t k) const { return (*this)[i][j][k]; }
  decltype(auto) operator[](int64_t i) const {
    if (i < 0 || i >= extents[0]) __builtin_trap();  // The program is at fault, and not jitrun.
    if constexpr (N == 1) {
      return first[i * strides[0]];
    } else {
      return ndarray<T, N - 1>{first + i * strides[0], extents + 1, strides + 1};
    }
  }
};

/// Serves as its own iterator.
struct prange {
  int64_t at, stop, step;

  explicit prange(int64_t end) : prange(0, end) {}
  prange(int64_t begin, int64_t end, int64_t step = 1) : at(begin), stop(end), step(step) {}

  prange begin() const { return *this; }
  prange end() const { return *this; }
  int64_t operator*() const { return at; }
  void operator++() { at += step; }
  bool operator!=(const prange&) const { return step > 0 ? at < stop : at > stop; }
};

#define MATH(name, parameters, arguments)                                       \
  inline float name parameters(float) { return __builtin_##name##f arguments; } \
  inline double name parameters(double) { return __builtin_##name arguments; }
#define X(T) (T x)
#define XY(T) (T x, T y)
#define XYZ(T) (T x, T y, T z)
#define XN(T) (T x, int n)
MATH(fabs, X, (x))
MATH(sqrt, X, (x))
MATH(floor, X, (x))
MATH(ceil, X, (x))
MATH(trunc, X, (x))
MATH(rint, X, (x))
MATH(round, X, (x))
MATH(fmod, XY, (x, y))
MATH(fmin, XY, (x, y))
MATH(fmax, XY, (x, y))
MATH(copysign, XY, (x, y))
MATH(fma, XYZ, (x, y, z))
MATH(ldexp, XN, (x, n))
#undef MATH
#undef X
#undef XY
#undef XYZ
#undef XN

inline int abs(int x) { return x < 0 ? -x : x; }

// Unlike those in std, these convert their arguments as `a + b` does, and pass over a NaN.
template <class A, class B>
auto min(A a, B b) {
  return b < a || a != a ? +b : +a;
}
template <class A, class B>
auto max(A a, B b) {
  return a < b || a != a ? +b : +a;
}

namespace std {

template <class T>
const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}
template <class T>
const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}
template <class T>
void swap(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

}  // namespace std

namespace jitrun {

/// For numbers other than NaN. A tie goes to the lowest index.
template <class T, bool Greatest>
struct Best {
  T value = 0;  ///< Unlike jitrun's, it means nothing before the first update.
  int64_t index = -1;

  void update(T candidate, int64_t at) {
    const bool wins = Greatest ? candidate > value : candidate < value;
    if (index == -1 || wins || (candidate == value && at < index)) value = candidate, index = at;
  }
};
template <class T>
using argmin = Best<T, false>;
template <class T>
using argmax = Best<T, true>;

}  // namespace jitrun

// Integer atomics wrap round, even signed ones.
template <class T>
T wrapping_add(T a, T b) {
  return T(uint64_t(a) + uint64_t(b));
}
inline float wrapping_add(float a, float b) { return a + b; }
inline double wrapping_add(double a, double b) { return a + b; }
template <class T>
T wrapping_subtract(T a, T b) {
  return T(uint64_t(a) - uint64_t(b));
}
inline float wrapping_subtract(float a, float b) { return a - b; }
inline double wrapping_subtract(double a, double b) { return a - b; }

#define ATOMIC(name, result)                      \
  template <class T>                              \
  T atomic##name(T* place, decltype(T()) value) { \
    const T old = *place;                         \
    *place = result;                              \
    return old;                                   \
  }
ATOMIC(Add, wrapping_add(old, value))
ATOMIC(Sub, wrapping_subtract(old, value))
ATOMIC(Exch, value)
ATOMIC(Min, min(old, value))
ATOMIC(Max, max(old, value))
ATOMIC(Or, old | value)
ATOMIC(Xor, old ^ value)
#undef ATOMIC

// g++ first tries to read nested casts such as `(float(int8_t(a[k])))` as a declaration, and
// reports errors from that attempt though it gives it up. These leave it no such reading.
#define int8_t(...) ((int8_t)(__VA_ARGS__))
#define uint8_t(...) ((uint8_t)(__VA_ARGS__))
#define int16_t(...) ((int16_t)(__VA_ARGS__))
#define uint16_t(...) ((uint16_t)(__VA_ARGS__))
#define int32_t(...) ((int32_t)(__VA_ARGS__))
#define uint32_t(...) ((uint32_t)(__VA_ARGS__))
#define int64_t(...) ((int64_t)(__VA_ARGS__))
#define uint64_t(...) ((uint64_t)(__VA_ARGS__))
#define float(...) ((float)(__VA_ARGS__))
#define double(...) ((double)(__VA_ARGS__))
