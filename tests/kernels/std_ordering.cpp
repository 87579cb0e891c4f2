// Sorting, merging, heaps and partitions, through an iterator that is a class.

#include <algorithm>
#include <functional>
#include <iterator>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

struct Item {
  int key, place;
};

// Every second element.
struct Strided {
  using iterator_category = random_access_iterator_tag;
  using value_type = Item;
  using difference_type = long;
  using pointer = Item*;
  using reference = Item&;

  Item* at;

  Item& operator*() const { return *at; }
  Item* operator->() const { return at; }
  Item& operator[](long n) const { return at[2 * n]; }
  Strided operator+(long n) const { return {at + 2 * n}; }
  Strided operator-(long n) const { return *this + -n; }
  long operator-(Strided other) const { return (at - other.at) / 2; }
  Strided& operator+=(long n) { return *this = *this + n; }
  Strided& operator-=(long n) { return *this += -n; }
  Strided& operator++() { return *this += 1; }
  Strided& operator--() { return *this -= 1; }
  Strided operator++(int) { return ++*this - 1; }
  Strided operator--(int) { return --*this + 1; }
  bool operator==(const Strided&) const = default;
  bool operator<(Strided other) const { return at < other.at; }
  bool operator>(Strided other) const { return at > other.at; }
};

constexpr auto by_key = [](const Item& a, const Item& b) { return a.key < b.key; };
constexpr auto is_odd = [](const Item& a) { return a.key % 2 != 0; };

[[gnu::noinline]] void deal(Strided first, Strided last) {
  for (int i = 0; i < last - first; ++i) first[i] = {i * 37 % 101 % 13, i};
}

[[gnu::noinline]] unsigned digest(Strided first, Strided last, int Item::* field) {
  unsigned hash = 0;
  for (; first != last; ++first) hash = hash * 31 + (*first).*field;
  return hash;
}

int check() {
  // With a known length, NVRTC spends seconds unrolling the loops.
  volatile int length = 101;
  Item storage[202], other[202];
  const Strided first{storage}, last = first + length, out{other};

  deal(first, last);
  stable_sort(first, last, by_key);
  CHECK(digest(first, last, &Item::place) == 3446488270u);
  const unsigned sorted = digest(first, last, &Item::key);
  const auto [low, high] = equal_range(first, last, Item{5}, by_key);
  CHECK(low - first == 40 && high - first == 48);

  deal(first, last);
  stable_sort(first, first + 29, by_key);
  stable_sort(first + 29, last, by_key);
  CHECK(is_sorted_until(first, last, by_key) == first + 29);
  CHECK(merge(first, first + 29, first + 29, last, out, by_key) == out + length);
  inplace_merge(first, first + 29, last, by_key);
  CHECK(digest(first, last, &Item::place) == 3446488270u);
  CHECK(digest(out, out + length, &Item::place) == 3446488270u);

  deal(first, last);
  CHECK(!is_partitioned(first, last, is_odd));
  const auto [odd_end, even_end] = partition_copy(first, last, out, out + 47, is_odd);
  CHECK(odd_end == out + 47 && even_end == out + length);
  CHECK(stable_partition(first, last, is_odd) == first + 47);
  CHECK(digest(first, last, &Item::place) == 71403926u);
  CHECK(digest(out, even_end, &Item::place) == 71403926u);
  deal(first, last);
  CHECK(partition(first, last, is_odd) == first + 47 && is_partitioned(first, last, is_odd));

  deal(first, last);
  CHECK(is_heap_until(first, last, by_key) == first + 1);
  make_heap(first, first + 50, by_key);
  for (Strided end = first + 50; end != last;) push_heap(first, ++end, by_key);
  CHECK(is_heap(first, last, by_key));
  pop_heap(first, last, by_key);
  sort_heap(first, last - 1, by_key);
  CHECK(digest(first, last, &Item::key) == sorted);

  deal(first, last);
  CHECK(partial_sort_copy(first, last, out, out + 9, by_key) == out + 9);
  CHECK(out[7].key == 0 && out[8].key == 1);
  sort(reverse_iterator(last), reverse_iterator(first), by_key);
  CHECK(first->key == 12 && make_reverse_iterator(last)->key == 0);
  reverse(first, last);
  CHECK(digest(first, last, &Item::key) == sorted);
  return 0;
}
