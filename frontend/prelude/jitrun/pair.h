// std::pair, apart from <utility> so that <algorithm> need not parse <type_traits>.

#pragma once

#include <jitrun/language.h>

namespace std {

template <class A, class B>
struct pair {
  using first_type = A;
  using second_type = B;

  A first;
  B second;

  constexpr pair() : first(), second() {}

  template <class X = A, class Y = B>
    requires(__is_constructible(A, X) && __is_constructible(B, Y))
  constexpr pair(X&& x, Y&& y) : first(std::forward<X>(x)), second(std::forward<Y>(y)) {}

  template <class X, class Y>
  constexpr pair(const pair<X, Y>& other) : first(other.first), second(other.second) {}

  constexpr void swap(pair& other) { std::swap(*this, other); }

  friend constexpr bool operator==(const pair& a, const pair& b) {
    return a.first == b.first && a.second == b.second;
  }
  friend constexpr bool operator<(const pair& a, const pair& b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend constexpr bool operator>(const pair& a, const pair& b) { return b < a; }
  friend constexpr bool operator<=(const pair& a, const pair& b) { return !(b < a); }
  friend constexpr bool operator>=(const pair& a, const pair& b) { return !(a < b); }
};

template <class A, class B>
pair(A, B) -> pair<A, B>;

template <class A, class B>
constexpr pair<A, B> make_pair(A first, B second) {
  return {std::move(first), std::move(second)};
}

}  // namespace std
