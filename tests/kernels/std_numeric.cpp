// The scans and reductions of <numeric>.

#include <algorithm>
#include <cfloat>
#include <climits>
#include <functional>
#include <numeric>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(midpoint(1, 4) == 2 && midpoint(4, 1) == 3 && midpoint(INT_MIN, INT_MAX) == -1);
static_assert(midpoint<signed char>(127, -128) == 0 && midpoint(0u, UINT_MAX) == INT_MAX);
static_assert(midpoint(DBL_MAX, DBL_MAX) == DBL_MAX && midpoint(0.5f, 2.f) == 1.25f);

bool holds(const int* first, const int* last, initializer_list<int> expected) {
  return equal(first, last, expected.begin(), expected.end());
}

int check() {
  const int v[] = {3, 1, 4, 2}, *const last = v + 4;
  const auto square = [](int x) { return x * x; };
  CHECK(transform_reduce(v, last, v, 1) == 31 && midpoint(v, last) == v + 2);
  CHECK(transform_reduce(v, last, 0.5, plus<>(), square) == 30.5);
  CHECK(transform_reduce(v, last, v, 1, multiplies<>(), plus<>()) == 384);

  int w[4];
  CHECK(holds(w, inclusive_scan(v, last, w), {3, 4, 8, 10}) && inclusive_scan(v, v, w) == w);
  CHECK(holds(w, adjacent_difference(w, w + 4, w), {3, 1, 4, 2}));
  CHECK(holds(w, exclusive_scan(w, w + 4, w, 10), {10, 13, 14, 18}));
  CHECK(holds(w, inclusive_scan(v, last, w, multiplies<>(), 2), {6, 6, 24, 48}));
  CHECK(holds(w, adjacent_difference(v, last, w, plus<>()), {3, 4, 5, 6}));
  CHECK(holds(w, transform_inclusive_scan(v, last, w, plus<>(), square), {9, 10, 26, 30}));
  CHECK(holds(w, transform_inclusive_scan(v, last, w, plus<>(), square, 1), {10, 11, 27, 31}));
  CHECK(holds(w, transform_exclusive_scan(v, last, w, 1, plus<>(), square), {1, 10, 11, 27}));
  return 0;
}
