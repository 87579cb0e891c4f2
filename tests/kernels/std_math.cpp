// The math functions, their overloads, and the numeric limits.

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <type_traits>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(is_same_v<decltype(sqrt(2.f)), float> && is_same_v<decltype(sqrt(2)), double>);
static_assert(is_same_v<decltype(atan2(1.f, 2.f)), float>);
static_assert(is_same_v<decltype(atan2(1.f, 2)), double>);
static_assert(is_same_v<decltype(pow(2.f, 0.5)), double> && is_same_v<decltype(pow(2, 3)), double>);
static_assert(is_same_v<decltype(pow(2.f, 3L)), double>);
static_assert(is_same_v<decltype(fma(1.f, 1.f, 1.f)), float>);
static_assert(is_same_v<decltype(ldexp(1.f, 2L)), float>);
static_assert(is_same_v<decltype(abs(-1L)), long> && is_same_v<decltype(abs(-1.f)), float>);
static_assert(is_same_v<decltype(std::isnan(1.f)), bool>);
static_assert(is_same_v<int64_t, long> && is_same_v<decltype(UINT64_C(1)), size_t>);
static_assert(is_same_v<decltype(INFINITY), float> && HUGE_VAL > DBL_MAX);

static_assert(numeric_limits<int8_t>::min() == -128 && numeric_limits<uint16_t>::max() == 65535);
static_assert(numeric_limits<const int>::max() == 2147483647 && INT_MIN == -2147483648L);
static_assert(numeric_limits<int64_t>::lowest() == INT64_MIN && INT64_MAX == 9223372036854775807);
static_assert(numeric_limits<uint64_t>::max() == 18446744073709551615u);
static_assert(numeric_limits<bool>::max() && numeric_limits<bool>::digits == 1);
static_assert(numeric_limits<uint64_t>::digits10 == 19 && numeric_limits<int>::digits10 == 9);
static_assert(numeric_limits<float>::max() == 3.40282347e38f && FLT_MIN == 1.17549435e-38f);
static_assert(numeric_limits<double>::epsilon() == 2.220446049250313e-16);
static_assert(numeric_limits<double>::infinity() > DBL_MAX && DBL_MAX == 1.7976931348623157e308);
static_assert(numbers::pi == M_PI && numbers::pi_v<float> == 3.14159265f);

bool near(double a, double b, double tolerance = 1e-14) { return fabs(a - b) <= tolerance; }

int check() {
  volatile double opaque = 2;
  const double two = opaque;
  const float twof = float(two);

  CHECK(sqrt(two) == numbers::sqrt2 && sqrt(twof) == numbers::sqrt2_v<float> && sqrt(16) == 4);
  CHECK(near(sin(M_PI / 3 / two), 0.5) && near(cosf(twof), -0.41614684, 1e-6));
  CHECK(near(exp(two), 7.38905609893065) && near(log(two), M_LN2) && near(log2(8), 3));
  CHECK(near(pow(two, 10), 1024, 1e-12) && near(pow(twof, 3), 8, 1e-5) && near(pow(4, 0.5f), 2));
  CHECK(near(atan2(1, two - 1), M_PI_4) && near(hypot(3, 4.f), 5) && near(hypot(two, 3, 6), 7));
  CHECK(near(erf(two), 0.9953222650189527) && near(tgamma(5), 24, 1e-12) && near(cbrt(27), 3));
  CHECK(floor(-two / 4) == -1 && ceil(twof / 4) == 1 && round(2.5) == 3 && rint(2.5) == 2);
  CHECK(lround(-2.5f) == -3 && trunc(-2.7) == -2 && fmod(7, two) == 1 && remainder(7, two) == -1);
  CHECK(fmax(NAN, two) == 2 && fmin(twof, 1) == 1 && copysign(3, -two) == -3);
  CHECK(fma(two, 3, 1.f) == 7 && ldexp(3, 2) == 12 && lerp(two, 4, 0.25) == 2.5);
  CHECK(abs(-3) == 3 && abs(-two / 4) == 0.5 && llabs(-5000000000) == 5000000000);
  CHECK(div(7, -2).quot == -3 && div(7, -2).rem == 1);

  int exponent;
  float whole;
  CHECK(frexp(12 * two, &exponent) == 0.75 && exponent == 5);
  CHECK(modf(twof + 0.25f, &whole) == 0.25f && whole == 2);

  const double zero = two - 2;
  CHECK(isnan(zero / zero) && isnan(NAN) && !isnan(INFINITY) && !isnan(1));
  CHECK(isinf(-1 / zero) && !isinf(FLT_MAX) && isfinite(DBL_MAX) && !isfinite(NAN) && isfinite(1));
  CHECK(signbit(-zero) && !signbit(0.f) && signbit(-1));
  CHECK(isnan(numeric_limits<double>::quiet_NaN()) &&
        isnan(numeric_limits<float>::signaling_NaN()));
  CHECK(fpclassify(FLT_MIN / twof) == FP_SUBNORMAL && isnormal(two) && !isnormal(zero));
  return 0;
}
