// The few type tests that the always-included headers need, at a fraction of the cost of
// <type_traits>.

#pragma once

namespace jitrun::detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

// A built-in number or an unscoped enumeration.
template <class T>
concept Number = !__is_class(T) && !__is_union(T) && requires(T x) { x * 1; };

template <class T>
concept Integer = Number<T> && requires(T x) { x % 2; };

void prefer_float(float);
void prefer_float(double) = delete;

// A type that would pick a float overload over a double one: float itself, or __half.
template <class T>
concept Single = requires(T x) { prefer_float(x); };

template <class T>
struct Identity {
  using type = T;
};

// A parameter of this type takes no part in deduction, so its argument converts.
template <class T>
using NonDeduced = typename Identity<T>::type;

}  // namespace jitrun::detail
