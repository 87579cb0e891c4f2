// __half: rounding, arithmetic and its mixing with other numbers.

#include <jitrun/half.h>

#include <type_traits>

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(sizeof(half) == 2 && alignof(half) == 2 && std::is_trivial_v<half>);
static_assert(std::is_same_v<decltype(half() + half()), half>);
static_assert(std::is_same_v<decltype(half() * 2), float>);
static_assert(std::is_same_v<decltype(1.0 - half()), double>);
static_assert(std::is_same_v<decltype(sqrt(half())), float>);

int check() {
  CHECK(__half_as_ushort(1) == 0x3c00 && __half_as_ushort(-2.0) == 0xc000);
  CHECK(__half_as_ushort(__float2half(0.1f)) == 0x2e66 && __half_as_ushort(65504) == 0x7bff);
  CHECK(__half2float(__ushort_as_half(1)) == 0x1p-24f);

  // Ties go to even, and a double is rounded only once.
  CHECK(half(2049) == 2048 && half(2051) == 2052 && half(2049.00000001) == 2050);
  CHECK(isinf(half(65520.f)) && __hisinf(half(-1e9)) == -1 && isnan(half(NAN)));
  CHECK(std::isfinite(half(1)) && signbit(-half(0)));

  half a = 1.5f;
  const half b = 2;
  CHECK(a + b == 3.5 && a - b == -0.5 && a * b == 3 && a / b == 0.75 &&
        half(2048) + half(1) == 2048);
  CHECK(a < b && b >= 2 && a != b && __hlt(a, b) && int(a) == 1 && max(a, b) == 2);
  CHECK(__hadd(a, b) == 3.5 && __hfma(a, b, a) == 4.5 && __habs(-a) == a && hsqrt(9) == 3);

  a += b;
  a *= 2;
  a -= 0.5;
  a /= 2.f;
  CHECK(a++ == 3.25 && --a == 3.25);
  return 0;
}
