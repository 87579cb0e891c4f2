// std::array, the algorithms, and the functions on bytes.

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <iterator>
#include <numeric>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(sizeof(array<short, 3>) == 6 && sizeof(array<double, 0>) == 1);
static_assert(gcd(-12, 18L) == 6 && gcd(0, 0) == 0 && lcm(4u, -6) == 12);
static_assert(min({3, 1, 2}) == 1 && max({3, 1, 2}, greater<>()) == 1 && clamp(9, 0, 5) == 5);

// 37 and 101 are coprime, so 101 elements are a permutation of 0 to 100.
void shuffle_into(int* first, int* last) {
  generate(first, last, [i = 0]() mutable { return ++i * 37 % 101; });
}

int check() {
  // With a known length, NVRTC spends seconds unrolling the loops.
  volatile int length = 101;
  int sorted[101], storage[101];
  int *const first = storage, *const last = first + length;

  iota(sorted, sorted + length, 0);
  shuffle_into(first, last);
  CHECK(accumulate(first, last, 0) == 5050 && reduce(first, last) == 5050);
  nth_element(first, first + 50, last);
  CHECK(first[50] == 50 && *max_element(first, first + 50) == 49);
  sort(first, last);
  CHECK(equal(first, last, sorted) && is_sorted(first, last));
  shuffle_into(first, last);
  sort(first, last, greater<int>());
  reverse(first, last);
  CHECK(equal(first, last, sorted));

  int v[] = {5, 1, 4, 1, 5, 2};
  CHECK(min_element(begin(v), end(v)) == v + 1 && max_element(begin(v), end(v)) == v);
  CHECK(minmax_element(begin(v), end(v)).second == v + 4 && count(begin(v), end(v), 1) == 2);
  CHECK(find(begin(v), end(v), 4) == v + 2 && find(begin(v), end(v), 9) == end(v));
  CHECK(all_of(v, v + 6, [](int x) { return x > 0; }) && none_of(v, v, [](int) { return true; }));
  const auto [low, high] = minmax(v[0], v[1]);
  CHECK(low == 1 && high == 5 && minmax({2, 7, 1}).second == 7);

  sort(begin(v), end(v));
  CHECK(lower_bound(v, v + 6, 5) == v + 4 && upper_bound(v, v + 6, 1) == v + 2);
  CHECK(binary_search(v, v + 6, 4) && !binary_search(v, v + 6, 3));
  CHECK(unique(begin(v), end(v)) == v + 4 && rotate(v, v + 1, v + 4) == v + 3);

  array<int, 4> w{};
  copy(v, v + 4, w.begin());
  CHECK(w == array{2, 4, 5, 1} && w < array{2, 5, 0, 0} && inner_product(v, v + 4, v, 0) == 46);
  transform(w.begin(), w.end(), w.begin(), [](int x) { return 2 * x; });
  partial_sum(w.begin(), w.end(), w.begin());
  const auto [w0, w1, w2, w3] = w;
  CHECK(w0 == 4 && w1 == 12 && w2 == 22 && w3 == 24 && array<int, 0>().empty());

  char text[8];
  memset(text, 0, sizeof text);
  memcpy(text, "abcde", 5);
  memmove(text + 1, text, 5);
  CHECK(strlen(text) == 6 && strcmp(text, "aabcde") == 0);
  memmove(text, text + 2, 4);
  CHECK(memcmp(text, "bcdede", 6) == 0 && memcmp("a", "\xff", 1) < 0);
  return 0;
}
