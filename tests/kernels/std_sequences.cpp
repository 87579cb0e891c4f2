// The algorithms that search, compare and edit sequences, and reverse iterators.

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <type_traits>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(is_same_v<iterator_traits<const int*>::value_type, int>);
static_assert(is_same_v<iterator_traits<int*>::iterator_category, random_access_iterator_tag>);
static_assert(is_same_v<iter_reference_t<reverse_iterator<const int*>>, const int&>);
static_assert(is_same_v<iter_value_t<int* const&>, int> &&
              is_same_v<iter_difference_t<int*>, long>);

constexpr bool holds(const int* first, const int* last, initializer_list<int> expected) {
  return equal(first, last, expected.begin(), expected.end());
}

constexpr bool is_even(int x) { return x % 2 == 0; }

constexpr int searches() {
  const int v[] = {1, 2, 2, 3, 1, 2, 2, 2}, part[] = {1, 2}, *const last = end(v);
  CHECK(search(v + 1, last, part, part + 2) == v + 4 && search(v, last, part, part) == v);
  CHECK(find_end(v, last, part, part + 2) == v + 4 && find_end(v, last, part, part) == last);
  CHECK(search(v, v + 1, part, part + 2) == v + 1 && find_end(v, v + 1, part, part + 2) == v + 1);
  CHECK(search_n(v, last, 3, 2) == v + 5 && search_n(v, last, 4, 2) == last);
  CHECK(adjacent_find(v, last) == v + 1 && adjacent_find(v, last, greater<>()) == v + 3);
  CHECK(find_first_of(v + 3, last, part, part + 2) == v + 4);
  CHECK(mismatch(v, v + 4, v + 4).first == v + 3 &&
        mismatch(v, last, part, part + 2).first == v + 2);
  CHECK(!equal(v, last, part, part + 2) && equal(v, v + 1, v + 1, less<>()));
  CHECK(lexicographical_compare(part, part + 2, v, last) &&
        !lexicographical_compare(v, last, v, last));
  CHECK(is_permutation(v, v + 3, v + 2 + 2) && !is_permutation(v, v + 4, v + 4, last));
  return 0;
}

constexpr int edits() {
  const int v[] = {1, 2, 2, 3, 4, 2}, *const last = end(v);
  int w[6] = {};
  CHECK(holds(w, remove_copy(v, last, w, 2), {1, 3, 4}));
  CHECK(holds(w, remove_copy_if(v, last, w, is_even), {1, 3}));
  CHECK(holds(w, unique_copy(v, last, w), {1, 2, 3, 4, 2}));
  CHECK(holds(w, reverse_copy(v, last, w), {2, 4, 3, 2, 2, 1}));
  CHECK(holds(w, rotate_copy(v, v + 4, last, w), {4, 2, 1, 2, 2, 3}));
  CHECK(holds(w, replace_copy(v, last, w, 2, 0), {1, 0, 0, 3, 4, 0}));
  replace(w, w + 6, 3, 5);
  CHECK(holds(w, remove(w, w + 6, 0), {1, 5, 4}));
  CHECK(holds(w, generate_n(w, 6, [i = 0]() mutable { return ++i; }), {1, 2, 3, 4, 5, 6}));
  CHECK(holds(w, shift_left(w, w + 6, 2), {3, 4, 5, 6}) && shift_left(w, w + 6, 6) == w);
  CHECK(holds(shift_right(w, w + 4, 1), w + 4, {3, 4, 5}) && shift_right(w, w + 6, 7) == w + 6);
  CHECK(holds(w, for_each_n(w, 2, [](int& x) { x = -x; }), {-3, -3}));
  return 0;
}

constexpr int sets_and_permutations() {
  const int a[] = {1, 2, 2, 2, 5}, b[] = {0, 2, 2, 6};
  int w[9] = {};
  CHECK(holds(w, set_union(a, a + 5, b, b + 4, w), {0, 1, 2, 2, 2, 5, 6}));
  CHECK(holds(w, set_intersection(a, a + 5, b, b + 4, w), {2, 2}));
  CHECK(holds(w, set_difference(a, a + 5, b, b + 4, w), {1, 2, 5}));
  CHECK(holds(w, set_symmetric_difference(a, a + 5, b, b + 4, w), {0, 1, 2, 5, 6}));
  CHECK(includes(a, a + 5, b + 1, b + 3) && !includes(b, b + 4, a + 1, a + 4));

  copy(a, a + 5, w);
  int orders = 1;
  while (next_permutation(w, w + 5)) ++orders;
  CHECK(orders == 20 && !prev_permutation(w, w + 5) && holds(w, w + 5, {5, 2, 2, 2, 1}));
  CHECK(prev_permutation(w, w + 5) && holds(w, w + 5, {5, 2, 2, 1, 2}));
  return 0;
}

constexpr int reversed() {
  array a{1, 2, 3};
  auto it = a.rbegin();
  CHECK(*it++ == 3 && it[1] == 1 && it.base() == a.end() - 1 && a.rend() - it == 2);
  CHECK(it > a.crbegin() && it < a.rend() && 2 + it == a.crend() && it != a.rend());
  a.at(0) = 7;
  const int v[] = {3, 2, 7};
  CHECK(equal(rbegin(v), rend(v), cbegin(a), cend(a)) && !empty(v) && !empty(a));
  return 0;
}

static_assert(!searches() && !edits() && !sets_and_permutations() && !reversed());

int check() { return max({searches(), edits(), sets_and_permutations(), reversed()}); }
