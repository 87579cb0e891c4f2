// Type traits, concepts, <utility> and <bit>.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

enum Color : short { red };
struct Base {};
struct Derived : Base {
  operator int() const;
};
union Either {
  int i;
  operator int() const;
};

static_assert(is_integral_v<const bool> && is_integral_v<char> && !is_integral_v<int&>);
static_assert(!is_integral_v<Color> && !is_integral_v<Derived> && !is_integral_v<Either>);
static_assert(!is_arithmetic_v<void> && !is_arithmetic_v<int*> && !is_arithmetic_v<int[2]>);
static_assert(is_floating_point<volatile float>::value && !is_floating_point_v<long>);
static_assert(is_signed_v<double> && is_unsigned_v<bool> && !is_signed_v<Base>);
static_assert(is_pointer_v<int* const> && is_array_v<int[]> && is_function_v<int()>);
static_assert(is_lvalue_reference_v<int&> && is_rvalue_reference_v<int&&> && is_scalar_v<Color>);
static_assert(is_base_of_v<Base, Derived> && is_convertible_v<Derived, long>);
static_assert(is_same_v<decay_t<const int (&)[2]>, const int*>);
static_assert(is_same_v<decay_t<const int&>, int> && is_same_v<decay_t<int()>, int (*)()>);
static_assert(is_same_v<make_unsigned_t<long long>, unsigned long long>);
static_assert(is_same_v<make_signed_t<const uint8_t>, const signed char>);
static_assert(is_same_v<make_unsigned_t<long>, size_t> &&
              is_same_v<underlying_type_t<Color>, short>);
static_assert(is_same_v<common_type_t<char, int, float>, float>);
static_assert(is_same_v<invoke_result_t<long (*)(int), char>, long> && !is_invocable_v<int>);
static_assert(rank_v<int[2][3]> == 2 && extent_v<int[2][3], 1> == 3);
static_assert(conjunction_v<true_type, negation<false_type>> && !disjunction_v<false_type>);
static_assert(signed_integral<long> && !floating_point<int> && derived_from<Derived, Base>);
static_assert(regular<int> && totally_ordered<float> && predicate<bool (*)(int), int>);

struct Shape {
  virtual ~Shape();
  virtual int sides() const = 0;
};
struct Owner final {
  Owner(int);
  Owner(Owner&&) noexcept;
  Owner& operator=(Owner&&);
  ~Owner();
};

static_assert(is_member_object_pointer_v<int Either::* const> && !is_member_pointer_v<int*>);
static_assert(is_member_function_pointer_v<decltype(&Shape::sides)> && is_compound_v<int&>);
static_assert(is_bounded_array_v<int[2]> && is_unbounded_array_v<int[][2]> &&
              !is_bounded_array_v<int>);
static_assert(is_abstract_v<Shape> && is_polymorphic_v<Shape> && has_virtual_destructor_v<Shape>);
static_assert(is_final_v<Owner> && is_nothrow_destructible_v<Owner> && alignment_of_v<Color> == 2);
static_assert(has_unique_object_representations_v<int> &&
              !has_unique_object_representations_v<float>);
static_assert(is_trivially_default_constructible_v<Base> && is_trivially_copy_assignable_v<Base>);
static_assert(is_nothrow_move_constructible_v<Owner> && !is_trivially_move_constructible_v<Owner>);
static_assert(!is_nothrow_move_assignable_v<Owner> && is_nothrow_assignable_v<int&, char>);
static_assert(is_swappable_v<Owner[2]> && !is_nothrow_swappable_v<Owner> &&
              !is_swappable_v<const int>);
static_assert(is_nothrow_convertible_v<int, long> && !is_nothrow_convertible_v<int, Owner>);
static_assert(is_nothrow_convertible_v<void, void> && !is_nothrow_convertible_v<Base, int>);
static_assert(is_invocable_r_v<Owner, int (*)()> && !is_invocable_r_v<int*, int (*)()>);
static_assert(is_invocable_r_v<void, int (*)()> && !is_invocable_r_v<void, int>);
static_assert(is_nothrow_invocable_r_v<long, int (*)() noexcept> &&
              !is_nothrow_invocable_v<int (*)()>);
static_assert(sizeof(aligned_storage_t<5, 4>) == 8 && alignof(aligned_storage_t<5, 4>) == 4);

static_assert(is_same_v<make_index_sequence<5>, index_sequence<0, 1, 2, 3, 4>>);
static_assert(make_integer_sequence<int, 1000>::size() == 1000 &&
              index_sequence_for<>::size() == 0);
static_assert(cmp_less(-1, 0u) && cmp_less(-2, -1L) && !cmp_equal(-1, UINT64_MAX));
static_assert(popcount(0xf0f0u) == 8 && countl_zero(uint8_t(1)) == 7 && bit_ceil(5u) == 8);
static_assert(bit_cast<uint32_t>(1.f) == 0x3f800000 && to_integer<int>(byte{3} << 2) == 12);

int check() {
  pair<int, double> p{1, 2.5};
  auto [count, weight] = p;
  const auto& [same_count, same_weight] = p;
  CHECK(count == 1 && weight == 2.5 && &same_count == &p.first && &same_weight == &get<1>(p));
  CHECK(exchange(p.first, 4) == 1 && p == make_pair(4, 2.5) && p < pair(4, 3.0) &&
        p != pair(0, 0.0));

  volatile uint64_t opaque = 0x00f0000000000100;
  const uint64_t x = opaque;
  CHECK(popcount(x) == 5 && countl_zero(x) == 8 && countr_zero(x) == 8 && bit_width(x) == 56);
  CHECK(countl_zero(uint8_t(x)) == 8 && countr_zero(uint8_t(x)) == 8 && countr_one(~x) == 8);
  CHECK(countl_zero(uint16_t(x)) == 7 && has_single_bit(uint32_t(x)) && bit_floor(x) == 1ul << 55);
  CHECK(rotl(x, 12) == 0x10000f && rotr(x, -12) == 0x10000f && rotl(uint8_t(0x81), 1) == 3);
  CHECK(rotl(x, 64) == x && bit_ceil(uint32_t(x)) == 256);
  return 0;
}
