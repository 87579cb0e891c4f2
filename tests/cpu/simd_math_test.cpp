// Math functions on whole vectors, against the C library's long double ones.

#include <cmath>
#include <random>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

struct MathCase {
  const char* call;
  long double (*reference)(long double x, long double y);
};

#define MATH_CASE(call) {#call, [](auto x, [[maybe_unused]] auto y) { return std::call; }}

constexpr MathCase cases[] = {
    MATH_CASE(acos(x)),     MATH_CASE(acosh(x)),
    MATH_CASE(asin(x)),     MATH_CASE(asinh(x)),
    MATH_CASE(atan(x)),     MATH_CASE(atanh(x)),
    MATH_CASE(cbrt(x)),     MATH_CASE(cos(x)),
    MATH_CASE(cosh(x)),     MATH_CASE(erf(x)),
    MATH_CASE(erfc(x)),     MATH_CASE(exp(x)),
    MATH_CASE(exp2(x)),     MATH_CASE(expm1(x)),
    MATH_CASE(log(x)),      MATH_CASE(log10(x)),
    MATH_CASE(log1p(x)),    MATH_CASE(log2(x)),
    MATH_CASE(sin(x)),      MATH_CASE(sinh(x)),
    MATH_CASE(tan(x)),      MATH_CASE(tanh(x)),
    MATH_CASE(atan2(x, y)), MATH_CASE(hypot(x, y)),
    MATH_CASE(pow(x, y)),   {"exp10(x)", [](auto x, auto) { return ::exp10l(x); }},
};

// Every pair of special values, then random ones: of any size, and of the usual sizes.
template <class T>
std::pair<std::vector<T>, std::vector<T>> arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special, x, y;
  for (const T value : {T(0), T(0.5), T(1), T(2), T(3), Limits::denorm_min(), Limits::min(),
                        Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    special.insert(special.end(), {value, -value});
  }
  for (const T first : special) {
    x.insert(x.end(), special.size(), first);
    y.insert(y.end(), special.begin(), special.end());
  }
  std::mt19937_64 random(5);
  for (const int widest : {Limits::max_exponent, 10, 1}) {
    std::uniform_int_distribution exponent(-widest, widest);
    std::uniform_real_distribution<T> fraction(-1, 1);
    for (int k = 0; k < 4000; ++k) {
      x.push_back(std::ldexp(fraction(random), exponent(random)));
      y.push_back(std::ldexp(fraction(random), exponent(random)));
    }
  }
  return {x, y};
}

// Infinite unless a NaN, an infinity or a true zero is matched exactly, with its sign.
template <class T>
long double ulps_from(long double exact, T value) {
  using Limits = std::numeric_limits<T>;
  const T rounded = static_cast<T>(exact);
  if (std::isnan(exact)) return std::isnan(value) ? 0 : Limits::infinity();
  if (std::isinf(rounded) || exact == 0) {
    return value == rounded && std::signbit(value) == std::signbit(rounded) ? 0
                                                                            : Limits::infinity();
  }
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  const long double error =
      std::fabs(value - exact) / std::ldexp(1.L, exponent - Limits::digits + 1);
  return std::isnan(error) ? Limits::infinity() : error;
}

TEST_SUITE_BEGIN("simd_math");

TEST_CASE_TEMPLATE("within 4 ULP, with special values right", T, float, double) {
  std::string source =
      "template <class T> void f(ndarray<const T> xs, ndarray<const T> ys, ndarray<T, 2> out) {\n"
      "  for (auto i : prange(xs.size())) {\n    const T x = xs[i], y = ys[i];\n";
  for (const MathCase& math : cases)
    source += fmt::format("    out({}, i) = {};\n", &math - cases, math.call);
  const Kernel kernel(Target::cpu, source + "}}");

  const auto [x, y] = arguments<T>();
  const auto count = std::ssize(x);
  std::vector<T> results(std::size(cases) * count);
  const View out(results.data(), {std::ssize(cases), count});
  CHECK_HAS(kernel.inspect(Listing::ir, x, y, out), "_ZGV");
  kernel(x, y, out);

  for (const MathCase& math : cases) {
    const T* values = &results[(&math - cases) * count];
    const auto error_at = [&](long k) { return ulps_from(math.reference(x[k], y[k]), values[k]); };
    std::pair<long double, long> worst{0, 0};
    for (long k = 0; k < count; ++k) worst = std::max(worst, {error_at(k), k});
    const long k = worst.second;
    INFO(fmt::format("{} is {:a} for x = {:a}, y = {:a}", math.call, values[k], x[k], y[k]));
    CHECK(worst.first <= 4);
  }
}

TEST_CASE("the same on other instruction sets") {
  for (const char* request : {"sse4", "avx2"}) {
    const Finished run = run_process(
        {binary_folder() / "jitrun-tests", "--test-suite=simd_math", "--test-case=within*"},
        {{"JITRUN_SIMD", request}});
    INFO(request, "\n", run.out);
    CHECK(run.status == 0);
  }
}

}  // namespace
}  // namespace jitrun::test
