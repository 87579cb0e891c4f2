// std::optional.

#include <optional>
#include <type_traits>
#include <utility>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

// Counts the objects alive.
struct Counted {
  int* alive;
  explicit Counted(int* count) : alive(count) { ++*alive; }
  Counted(const Counted& other) : Counted(other.alive) {}
  Counted& operator=(const Counted&) = default;
  ~Counted() { --*alive; }
};

struct MoveOnly {
  int value;
  MoveOnly(int v) : value(v) {}
  MoveOnly(MoveOnly&& other) : value(exchange(other.value, 0)) {}
  MoveOnly& operator=(MoveOnly&&) = default;
};

static_assert(sizeof(optional<char>) == 2 && sizeof(optional<double>) == 16);
static_assert(is_trivially_copyable_v<optional<int>> &&
              !is_trivially_destructible_v<optional<Counted>>);
static_assert(!is_copy_constructible_v<optional<MoveOnly>> &&
              is_move_assignable_v<optional<MoveOnly>>);
static_assert(is_constructible_v<optional<Counted>, int*> &&
              !is_convertible_v<int*, optional<Counted>>);
static_assert(!is_convertible_v<optional<int>, bool> && !is_copy_assignable_v<optional<const int>>);
static_assert(is_same_v<decltype(optional(1.f)), optional<float>> &&
              is_same_v<decltype(optional(1).value()), int&&>);

constexpr optional<int> half(int x) {
  if (x % 2 != 0) return nullopt;
  return x / 2;
}

constexpr int plain() {
  optional<int> a, b = half(8);
  CHECK(!a && b.has_value() && *b == 4 && b.value() == 4 && a.value_or(7) == 7);
  CHECK(a == nullopt && nullopt != b && a < b && a <= a && b > nullopt && a == half(3) && a != b);
  CHECK(b == 4 && 5 > b && a < -9 && a != 0 && !(a >= 0) && b >= optional(3.5));
  a = 2.5;
  b = {};
  CHECK(a == 2 && !b);
  a.swap(b);
  CHECK(!a && b == 2 && a.emplace(9) == 9);
  optional<long> wide = a;
  CHECK(wide == 9 && !(wide = half(1)));
  const optional<optional<int>> nested = half(1);
  CHECK(nested && !*nested && make_optional<pair<int, int>>(1, 2)->second == 2);
  return 0;
}

static_assert(plain() == 0);

int check() {
  int alive = 0;
  {
    optional<Counted> a(in_place, &alive), b = a, c;
    CHECK(alive == 2 && b->alive == &alive);
    a = c;
    CHECK(alive == 1 && !a);
    c = b;
    c.emplace(&alive);
    swap(a, c);
    CHECK(alive == 2 && a && !c);
    b.reset();
    CHECK(alive == 1);
  }
  CHECK(alive == 0);

  optional<MoveOnly> from = 3, to = std::move(from);
  CHECK(from && from->value == 0 && std::move(to).value_or(1).value == 3);
  optional<const int> constant;
  CHECK(constant.emplace(5) == 5);
  return plain();
}
