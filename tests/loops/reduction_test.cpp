// Reductions, in prange loops and in plain ones.
#include <cmath>
#include <complex>
#include <numeric>
#include <random>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("reduction");

std::vector<double> noise(std::size_t count) {
  std::mt19937_64 random(1);
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution<>(-1, 1)(random);
  return values;
}

TEST_CASE("every family of operators, in every spelling") {
  constexpr long n = 300'007;
  struct Row {
    const char* update;
    long start;
    std::function<long(long, long)> reference;
  };
  const Row rows[] = {
      {"r += v; r -= 2; ++r; r--; r = r + v + 1; r = v + r; r = r - 3;", 5,
       [](long r, long v) { return r + (3 * v) - 4; }},
      {"if (i % 40000 == 0) { r *= 3; r = r * 2; }", 5,
       [k = 0L](long r, long) mutable { return k++ % 40000 == 0 ? r * 6 : r; }},
      {"r &= v | 0x70000;", -1, [](long r, long v) { return r & (v | 0x70000); }},
      {"r |= v; r = r | 1;", 1L << 40, [](long r, long v) { return r | v | 1; }},
      {"r ^= v;", 12345, [](long r, long v) { return r ^ v; }},
      {"r = min(r, v + 9); r = std::min(v + 8, r); r = std::min({v + 7, r, v + 10});", 99,
       [](long r, long v) { return std::min(r, v + 7); }},
      {"r = max(max(r, v), -v);", -5, [](long r, long v) { return std::max(r, v); }},
      {"add_to(r, v);", 0, [](long r, long v) { return r + v; }},
  };
  for (const Row& row : rows) {
    long expected = row.start;
    for (long i = 0; i < n; ++i) expected = row.reference(expected, i * 7919 % 10007);
    for (const char* header : {"for (auto i : prange(n))", "for (long i = 0; i < n; ++i)"}) {
      const std::string source = fmt::format(
          "#include <algorithm>\nvoid add_to(long& s, long v) {{ s += v; }}\n"
          "[[jit]] long f(long n, long r) {{ {} {{ long v = i * 7919 % 10007; {} }} return r; }}",
          header, row.update);
      CAPTURE(source);
      on_every_target([&](Target target) {
        const Kernel kernel(target, source);
        CHECK(kernel(n, row.start).value<long>() == expected);
        CHECK(kernel(0, row.start).value<long>() == row.start);
        CHECK(kernel.function.warnings().empty());
      });
    }
  }
}

TEST_CASE("struct members, small arrays and references") {
  constexpr const char* source = R"(
    #include <array>
    struct Range { double low = 1e9, high = -1e9; };
    struct Stats { double scale; long count; Range range; void see(double x) { ++count; range.low = fmin(range.low, x); } };
    struct Summer { double total; void add(ndarray<const double> x) { for (auto i : prange(x.size())) total += x[i] > 0; } };
    void count_all(long& n, long size) { for (auto i : prange(size)) n++; }
    [[jit]] void f(ndarray<const double> x, ndarray<double> out) {
      Stats s{2, 10};
      int bins[2][2] = {{100}};
      std::array<long, 2> signs{};
      bool any = false, all = true;
      for (auto i : prange(x.size())) {
        s.see(x[i]);
        s.range.high = std::max(s.range.high, x[i] * s.scale);
        bins[i % 2][x[i] > 0] += 1;
        ++signs[x[i] > 0];
        any |= i == 77;
        all &= i != 77;
      }
      Summer summer{0.5};
      summer.add(x);
      count_all(s.count, 7);
      const double results[] = {double(s.count), s.range.low, s.range.high, double(bins[0][0]), double(signs[1]), summer.total, double(any), double(all)};
      for (int k = 0; k < 8; ++k) out[k] = results[k];
    })";
  const std::vector<double> x = noise(200'000);
  double even_negatives = 100, positives = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    (x[i] > 0 ? positives : even_negatives) += x[i] > 0 || i % 2 == 0 ? 1 : 0;
  on_every_target([&](Target target) {
    std::vector<double> out(8);
    Kernel(target, source)(x, out);
    CHECK(out == std::vector<double>{200'017, std::ranges::min(x), 2 * std::ranges::max(x),
                                     even_negatives, positives, positives + 0.5, 1, 0});
  });
}

TEST_CASE("the start value counts once, whatever the thread count") {
  for (const int threads : {1, 2, 7}) {
    const Function f =
        jit("int f() { int s = 5; for (auto i : prange(100)) if (i % 2 == 0) s += 1; return s; }",
            {{"target", "parallel"}, {"threads", threads}});
    CHECK(f().value<int>() == 55);
  }
}

TEST_CASE("a floating-point sum has the same bits on every run and thread count") {
  const std::vector<double> wide = noise(1'000'003);
  const std::vector<float> x(wide.begin(), wide.end());
  const double exact = std::accumulate(x.begin(), x.end(), 0.0);
  for (const char* step : {"s += x[i];", "for (int k = 0; k < 1 + (i < 0); ++k) s += x[i];"}) {
    const std::string source = fmt::format(
        "float f(ndarray<const float> x) {{ float s = 0; for (auto i : prange(x.size())) {{ {} }} "
        "return s; }}",
        step);
    on_every_target([&](Target target) {
      const auto first = Kernel(target, source)(x).value<float>();
      CHECK(first == doctest::Approx(exact).epsilon(1e-4));
      for (const int threads : {1, 2, 7, 16}) {
        const Kernel kernel(target, source, {{"parallel.threads", threads}});
        for (int run = 0; run < 3; ++run) CHECK(kernel(x).value<float>() == first);
      }
    });
  }
}

TEST_CASE("special values survive a reduction") {
  on_every_target([](Target target) {
    const std::vector<double> x{NAN, 3, NAN, -2};
    const auto fold = [&](const char* update, double start) {
      return Kernel(target, fmt::format("double f(ndarray<const double> x, double r) {{ for (auto "
                                        "i : prange(x.size())) {}; return r; }}",
                                        update))(x, start)
          .value<double>();
    };
    CHECK(fold("r = fmax(r, x[i])", NAN) == 3);
    CHECK(fold("r = std::min(r, x[i])", 0) == -2);
    CHECK(std::isnan(fold("r += x[i]", 0)));
    CHECK(std::signbit(fold("r += -0.0", -0.0)));
  });
}

TEST_CASE("complex sums and products") {
  using Complex = std::complex<double>;
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(#include <complex>
      auto f(std::complex<double> z) { std::complex<double> s, p = 1; for (auto i : prange(1001)) { s = s + z; p *= z; } return s + p; })");
    CHECK(kernel(Complex(0, 1)).value<Complex>() == Complex(0, 1002));
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
