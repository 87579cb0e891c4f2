// tuple_size and tuple_element, through which structured bindings take a class apart.

#pragma once

#include <jitrun/integers.h>

namespace std {

// Variadic because libcu++ declares them so under NVRTC, and the declarations must agree.
template <class... T>
struct tuple_size;

template <size_t I, class... T>
struct tuple_element;

template <class T>
  requires requires { tuple_size<T>::value; }
struct tuple_size<const T> : tuple_size<T> {};

template <size_t I, class T>
struct tuple_element<I, const T> {
  using type = const typename tuple_element<I, T>::type;
};

template <class T>
inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t I, class T>
using tuple_element_t = typename tuple_element<I, T>::type;

}  // namespace std
