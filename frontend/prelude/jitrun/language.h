// The most basic names of the library: moves, swaps, min and max, braced lists, placement new.

#pragma once

#include <jitrun/integers.h>

#ifndef __CUDACC_RTC__

namespace std {

template <class T>
constexpr __remove_reference_t(T)&& move(T&& value) noexcept {
  return static_cast<__remove_reference_t(T)&&>(value);
}

template <class T>
constexpr T&& forward(__remove_reference_t(T)& value) noexcept {
  return static_cast<T&&>(value);
}

template <class T>
constexpr T&& forward(__remove_reference_t(T)&& value) noexcept {
  return static_cast<T&&>(value);
}

// The compiler fills in the two members itself.
template <class T>
class initializer_list {
 public:
  using value_type = T;
  using size_type = size_t;
  using reference = const T&;
  using const_reference = const T&;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr size_t size() const noexcept { return size_; }
  constexpr const T* begin() const noexcept { return data_; }
  constexpr const T* end() const noexcept { return data_ + size_; }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace std

inline void* operator new(size_t, void* place) noexcept { return place; }
inline void* operator new[](size_t, void* place) noexcept { return place; }

#define NULL 0

#else

// NVRTC lacks the builtin, but folds this address to a constant.
#define __builtin_offsetof(type, member) ((::size_t)__INTADDR__(&((type*)0)->member))

#endif

#define offsetof(type, member) __builtin_offsetof(type, member)

namespace std {

using nullptr_t = decltype(nullptr);

template <class T>
constexpr void swap(T& a, T& b) noexcept {
  T held = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(held);
}

template <class T, size_t N>
constexpr void swap(T (&a)[N], T (&b)[N]) noexcept {
  for (size_t i = 0; i < N; ++i) swap(a[i], b[i]);
}

template <class T>
constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}

template <class T>
constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}

}  // namespace std
