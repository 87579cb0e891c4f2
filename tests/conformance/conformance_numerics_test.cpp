// CUDA's math library and intrinsics, against the host's long double and its rounding modes.

#include <bit>
#include <cfenv>
#include <numbers>

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_numerics");

constexpr int inputs = 1024;

// Appends what the processor makes of `compute`, in the order _rn, _rz, _rd, _ru.
template <class T, class Compute>
void round_four_ways(std::vector<T>& results, Compute compute) {
  for (const int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}) {
    std::fesetround(mode);
    const volatile auto result = compute();
    std::fesetround(FE_TONEAREST);
    results.push_back(T(result));
  }
}

// Tells the zeros apart too.
template <class T>
void expect_identical(const std::vector<T>& actual, const std::vector<T>& expected) {
  const auto is_minus_zero = [](T x) { return x == 0 && std::signbit(x); };
  expect(actual, expected);
  expect_each(
      int(actual.size()), [&](int i) { return is_minus_zero(actual[i]); },
      [&](int i) { return is_minus_zero(expected[i]); });
}

template <class T>
void expect_roundings(const Program& program, const char* kernel) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> edges{0,
                             -T(0),
                             1,
                             -1,
                             3,
                             Limits::max(),
                             -Limits::max(),
                             Limits::min(),
                             Limits::denorm_min(),
                             -Limits::denorm_min(),
                             Limits::infinity(),
                             Limits::quiet_NaN()};
  std::vector<T> in, expected;
  for (const T a : edges)
    for (const T b : edges)
      for (const T c : edges) in.insert(in.end(), {a, b, c});
  const Floats noise = random_floats(3 * inputs);
  const Ints exponents = random_ints(3 * inputs, -Limits::max_exponent, Limits::max_exponent, 1);
  for (int i = 0; i < 3 * inputs; ++i)
    in.push_back(std::ldexp(T(noise[i]) / 3, i < 2 * inputs ? exponents[i] % 9 : exponents[i]));

  for (std::size_t i = 0; i < in.size(); i += 3) {
    const volatile T a = in[i], b = in[i + 1], c = in[i + 2];
    round_four_ways(expected, [&] { return a + b; });
    round_four_ways(expected, [&] { return a - b; });
    round_four_ways(expected, [&] { return a * b; });
    round_four_ways(expected, [&] { return a / b; });
    round_four_ways(expected, [&] { return 1 / a; });
    round_four_ways(expected, [&] { return std::sqrt(a); });
    round_four_ways(expected, [&] { return std::fma(a, b, c); });
  }
  std::vector<T> out(expected.size());
  program.launch(kernel, {.grid = in.size() / 3 / 64, .block = 64}, {in, out});
  expect_identical(out, expected);
}

CONFORMANCE_CASE("numerics.cu", "arithmetic in every rounding mode") {
  expect_roundings<float>(program, "float_roundings");
  expect_roundings<double>(program, "double_roundings");
}

CONFORMANCE_CASE("numerics.cu", "conversions in every rounding mode") {
  const Ints high = random_ints(inputs, INT_MIN, INT_MAX), low = random_ints(inputs, 0, INT_MAX, 1);
  Longs in{0, -1, LLONG_MAX, LLONG_MIN, INT_MAX, INT_MIN, (1 << 24) + 1, (1LL << 53) + 1};
  for (int i = 8; i < inputs; ++i)
    in.push_back((high[i] * (1LL << 32) + low[i]) >> i % 3 * (i % 30));
  Doubles expected;
  for (const volatile long long n : in) {
    // Through long double, which holds them all, because compilers round unsigned ones in two
    // steps.
    const volatile Real word = static_cast<unsigned>(n), whole = static_cast<unsigned long long>(n);
    round_four_ways(expected, [&] { return static_cast<float>(static_cast<int>(n)); });
    round_four_ways(expected, [&] { return static_cast<float>(word); });
    round_four_ways(expected, [&] { return static_cast<float>(n); });
    round_four_ways(expected, [&] { return static_cast<float>(whole); });
    round_four_ways(expected, [&] { return static_cast<double>(n); });
    round_four_ways(expected, [&] { return static_cast<double>(whole); });
    round_four_ways(expected, [&] { return static_cast<float>(std::bit_cast<double>(+n)); });
  }
  Doubles out(expected.size());
  program.launch("rounded_conversions", {.grid = inputs / 64, .block = 64}, {in, out});
  expect_identical(out, expected);
}

// `record` gives thread i's results. Its x is a multiple of 2^-16, so that the arguments are exact.
template <class T>
void expect_records(const Program& program, const char* kernel,
                    std::vector<Real> (*record)(Real x, int i), Tolerance tolerance) {
  constexpr int count = 256;
  std::vector<T> in = converted<T>(random_ints(count, 1, 65'535));
  std::vector<std::vector<Real>> expected(count);
  for (int i = 0; i < count; ++i) expected[i] = record(in[i] /= 65'536, i);
  const std::size_t fields = expected[0].size();
  std::vector<T> out(count * fields);
  program.launch(kernel, {.grid = count / 64, .block = 64}, {in, out});
  for (std::size_t field = 0; field < fields; ++field) {
    INFO(kernel, ", field ", field);
    expect_each(
        count, [&](int i) { return out[i * fields + field]; },
        [&](int i) { return expected[i][field]; }, tolerance);
  }
}

std::vector<Real> standard(Real x, int) {
  const Real w = 20 * (x - 0.5);
  return {sinl(w),      cosl(w),          tanl(x),   asinl(x),    acosl(x),   atanl(w),
          atan2l(w, x), sinhl(w),         coshl(w),  tanhl(w),    asinhl(w),  acoshl(2 + x),
          atanhl(x),    expl(w),          exp2l(w),  powl(10, x), expm1l(x),  logl(x),
          log2l(x),     log10l(x),        log1pl(x), powl(x, w),  sqrtl(x),   1 / sqrtl(x),
          cbrtl(w),     hypotl(x, w),     erfl(w),   erfcl(x),    tgammal(x), lgammal(x / 2),
          fmodl(w, x),  remainderl(w, x), roundl(w), rintl(w),    floorl(w),  ceill(w),
          truncl(w),    fdiml(w, x),      logbl(x)};
}

// Where the increasing function f is y, by bisection.
Real solve(Real (*f)(Real), Real y) {
  Real low = y > f(0) ? 1e-40L : -1e-40L, high = low * 3e41L;
  for (int step = 0; step < 72; ++step) {
    const Real middle = std::copysign(std::sqrt(low * high), low);
    ((f(middle) < y) == (low > 0) ? low : high) = middle;
  }
  return y == f(0) ? 0 : low;
}

// I0 or I1, from its integral. The trapezoid rule is all but exact for a periodic function.
Real bessel_i(int order, Real x) {
  return sum_of(80,
                [&](int k) { return expl(x * cosl(pi * k / 40)) * cosl(order * pi * k / 40); }) /
         80;
}

std::vector<Real> special(Real x, int i) {
  const Real w = 20 * (x - 0.5), tiny = std::ldexp(x, -(i % 100)), length = std::hypot(x, w, 3.L);
  const auto cdf = [](Real t) { return erfcl(-t / std::numbers::sqrt2_v<Real>) / 2; };
  const auto mirrored = [](Real t) { return erfcl(-t); };
  const auto erfcx = [](Real t) { return expl(t * t) * erfcl(t); };
  return {sinl(pi * w),
          cosl(pi * w),
          solve(erfl, 2 * x - 1),
          solve(erfl, tiny),
          -solve(mirrored, 2 * x),
          -solve(mirrored, tiny),
          erfcx(w / 2),
          erfcx(64 * x),
          cdf(w),
          solve(cdf, x),
          solve(cdf, tiny),
          1 / cbrtl(w),
          1 / hypotl(x, w),
          length,
          1 / length,
          hypotl(length, 1),
          length,
          1 / length,
          bessel_i(0, 4 * w),
          bessel_i(1, 4 * w),
          j0l(x),
          j1l(x),
          y0l(x / 2),
          y1l(x)};
}

std::vector<Real> fast(Real x, int) {
  return {sinl(x), cosl(x),  tanl(x),   sinl(x),      cosl(x), expl(x),     powl(10, x),
          logl(x), log2l(x), log10l(x), powl(x, 1.5), 1 / x,   1 / sqrtl(x)};
}

constexpr Tolerance few_floats{.relative = 10 * 0x1p-23}, few_doubles{.relative = 10 * 0x1p-52};

CONFORMANCE_CASE("numerics.cu", "the standard math functions") {
  expect_records<float>(program, "standard_floats", standard, few_floats);
  expect_records<double>(program, "standard_doubles", standard, few_doubles);
}

CONFORMANCE_CASE("numerics.cu", "the math functions that CUDA adds") {
  expect_records<float>(program, "special_floats", special, few_floats);
  expect_records<double>(program, "special_doubles", special, few_doubles);
}

CONFORMANCE_CASE("numerics.cu", "the fast intrinsics") {
  expect_records<float>(program, "fast_floats", fast, {.absolute = 2e-6, .relative = 2e-6});
}

// `failed` holds a count, and then the lines of `file` whose EXPECT was false.
void expect_no_failures(const Ints& failed, const char* file) {
  const std::string text = read_file(test_data("conformance") / file);
  std::string lines;
  for (int k = 1; k <= failed[0]; ++k) {
    std::size_t start = 0;
    for (int line = 1; line < failed[k]; ++line) start = text.find('\n', start) + 1;
    lines += fmt::format("\n{}:{}:{}", file, failed[k],
                         text.substr(start, text.find('\n', start) - start));
  }
  CHECK_MESSAGE(failed[0] == 0, lines);
}

CONFORMANCE_CASE("edges.cu", "the edge values of the intrinsics") {
  Ints scalar(500, -1), narrow = scalar;
  program.launch("scalar_edges", {.grid = 1, .block = 1}, {scalar, 0});
  expect_no_failures(scalar, "scalar_edges.h");
  program.launch("narrow_edges", {.grid = 1, .block = 1}, {narrow, 0});
  expect_no_failures(narrow, "edges.cu");
}

TEST_CASE("jit functions have the same intrinsics") {
  const char* const source = R"(#include "scalar_edges.h"
    [[jit]] void run(ndarray<int> failed, int zero) {
      for (auto i : prange(1)) check_scalars(&failed[i], zero);
    })";
  on_every_target([&](Target target) {
    Ints failed(500, -1);
    Kernel(target, source, {{"include_dirs", {test_data("conformance").string()}}})(failed, 0);
    expect_no_failures(failed, "scalar_edges.h");
  });
}

}  // namespace
}  // namespace jitrun::test
