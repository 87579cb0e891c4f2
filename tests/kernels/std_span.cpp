// std::span.

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

struct Base {};
struct Derived : Base {};

static_assert(sizeof(span<int>) == 16 && sizeof(span<int, 3>) == 8);
static_assert(is_trivially_copyable_v<span<int>> && !is_default_constructible_v<span<int, 3>>);
static_assert(is_convertible_v<span<int, 3>, span<const int>> &&
              !is_constructible_v<span<int>, span<const int>>);
static_assert(is_constructible_v<span<int, 3>, span<int>> &&
              !is_convertible_v<span<int>, span<int, 3>>);
static_assert(!is_constructible_v<span<int, 3>, int (&)[4]> &&
              !is_constructible_v<span<Base>, Derived*, int>);
static_assert(is_convertible_v<array<int, 2>, span<const int>> &&
              !is_constructible_v<span<int>, array<int, 2>>);
static_assert(!is_constructible_v<span<int>, const array<int, 2>&> &&
              !is_constructible_v<span<int>, int>);

constexpr int sum(span<const int> values) {
  int total = 0;
  for (const int x : values) total += x;
  return total;
}

static_assert(sum(array{1, 2, 3}) == 6 && sum({}) == 0 && sum({{4, 5, 6}}) == 15);

int check() {
  int v[] = {1, 2, 3, 4, 5};
  const array<int, 2> pair{6, 7};
  span whole = v;
  span part(v + 1, v + 4);
  static_assert(is_same_v<decltype(whole), span<int, 5>> && is_same_v<decltype(part), span<int>>);
  static_assert(is_same_v<decltype(span(pair)), span<const int, 2>>);
  static_assert(is_same_v<decltype(span(part)), span<int>> &&
                is_same_v<decltype(span(v, 2)), span<int>>);
  static_assert(decltype(whole.subspan<2>())::extent == 3 &&
                decltype(part.subspan<2>())::extent == dynamic_extent);

  CHECK(sum(whole) == 15 && sum(part) == 9 && sum(pair) == 13 && sum(v) == 15 && sum({v, 2}) == 3);
  CHECK(span(v, 0).empty() && part.size_bytes() == 12 && part.front() == 2 && part.back() == 4);
  CHECK(sum(whole.first(2)) == 3 && sum(whole.last(2)) == 9 && sum(whole.subspan(1, 2)) == 5);
  CHECK(sum(part.first<1>()) == 2 && sum(part.last<2>()) == 7 && sum(whole.subspan<3>()) == 9);
  CHECK(*part.rbegin() == 4 && part.rend() - part.rbegin() == 3 && whole.subspan(5).empty());
  part = whole;
  part[0] = 256;
  as_writable_bytes(part)[0] = byte{1};
  CHECK(v[0] == 257 && as_bytes(whole).extent == 20 && as_bytes(part)[1] == byte{1});
  return 0;
}
