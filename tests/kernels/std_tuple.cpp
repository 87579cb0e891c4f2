// <tuple>, <inttypes.h> and CUDA's vector types.

#include <inttypes.h>
#include <vector_types.h>
#include <tuple>

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(std::tuple_size_v<std::tuple<int, char, float>> == 3);
static_assert(std::is_same_v<std::tuple_element_t<1, std::tuple<int, char&>>, char&>);
static_assert(std::is_same_v<decltype(std::tuple(1, 2.f)), std::tuple<int, float>>);
static_assert(std::is_trivially_copyable_v<std::tuple<int, double>> &&
              sizeof(std::tuple<int>) == 4);
static_assert(PRId64[0] == 'l' && PRIx32[0] == 'x' && alignof(float4) == 16);

std::tuple<int, int> divide(int a, int b) { return {a / b, a % b}; }

int check() {
  const auto [quotient, remainder] = divide(17, 5);
  CHECK(quotient == 3 && remainder == 2);

  int a = 1, b = 2;
  std::tie(a, b) = std::make_tuple(b, a);
  CHECK(a == 2 && b == 1);
  std::tie(std::ignore, b) = divide(9, 5);
  std::tie(a, std::ignore) = std::make_pair(7, 0);
  CHECK(a == 7 && b == 4);
  int c = 0, d = 0;
  std::tie(c, d) = std::tie(a, b);
  CHECK(c == 7 && d == 4);

  std::tuple<long, double> t = divide(7, 2), zero;
  std::get<1>(t) += 0.5;
  CHECK(t == std::tuple(3, 1.5) && zero != t && zero < t && t >= std::tuple(3, 1) && !(t > t));
  zero = t;
  CHECK(std::apply([](long x, double y) { return x * y; }, zero) == 4.5);

  std::tuple<int> one(5), copy(one);
  CHECK(std::get<0>(copy) == 5 && make_float3(1, 2, 3).z == 3);
  return 0;
}
