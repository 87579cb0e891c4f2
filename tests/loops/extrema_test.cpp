// The reductions argmin, argmax, minimum and maximum.
#include <cmath>
#include <random>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("extrema");

using Indices = std::vector<std::int64_t>;

constexpr const char* places_source = R"(
  template <class T> void f(ndarray<const T> x, ndarray<int64_t> places) {
    jitrun::argmin<T> least;
    jitrun::argmax<T> greatest;
    for (auto i : prange(x.size())) {
      least.update(x[i], i);
      greatest.update(x[i], i);
    }
    places[0] = least.index;
    places[1] = greatest.index;
  })";

template <class T>
Indices places(const Kernel& kernel, const std::vector<T>& x) {
  Indices found(2);
  kernel(x, found);
  return found;
}

template <class T>
void check_ties(const Kernel& kernel) {
  std::mt19937 random(1);
  for (const std::size_t count : {1, 7, 100, 1'000'003}) {
    std::vector<T> x(count);
    for (T& value : x) value = static_cast<T>(random() % 50'000);
    CHECK(places(kernel, x) == Indices{std::ranges::min_element(x) - x.begin(),
                                       std::ranges::max_element(x) - x.begin()});
  }
  using Limits = std::numeric_limits<T>;
  const T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  for (const T extreme : {top, Limits::has_infinity ? T(-top) : Limits::min()})
    CHECK(places(kernel, std::vector<T>(1000, extreme)) == Indices{0, 0});
  CHECK(places(kernel, std::vector<T>()) == Indices{-1, -1});
}

TEST_CASE("a tie goes to the lowest index") {
  on_every_target([](Target target) {
    const Kernel kernel(target, places_source);
    check_ties<double>(kernel);
    check_ties<float>(kernel);
    check_ties<std::int8_t>(kernel);
    check_ties<std::uint64_t>(kernel);
  });
}

TEST_CASE("the first NaN beats every number") {
  std::vector<float> x = iota<float>(500'000);
  x[123'457] = x[123'459] = x[400'000] = NAN;
  on_every_target([&](Target target) {
    CHECK(places(Kernel(target, places_source), x) == Indices{123'457, 123'457});
  });
}

TEST_CASE("an earlier value counts, in a plain loop that runs downwards too") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      long f(long n, int start) {
        jitrun::argmax<int> best;
        best.update(start, n);
        for (long i = n - 1; i >= 0; --i) best.update(i % 1000, i);
        return best.index * 10000 + best.value;
      })");
    CHECK(kernel(300'000, 999).value<long>() == 999'0999);
    CHECK(kernel(300'000, 1000).value<long>() == 300'000'1000);
    CHECK(kernel.function.warnings().empty());
  });
}

TEST_CASE("an index may be negative") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      long f(long first, double value) {
        jitrun::argmin<double> best;
        for (auto i : prange(first, 100)) best.update(value, i);
        return best.index;
      })");
    CHECK(kernel(-1, 3.0).value<long>() == -1);
    CHECK(kernel(-50, HUGE_VAL).value<long>() == -50);
  });
}

TEST_CASE("minimum and maximum keep a NaN, wherever it is") {
  struct Range {
    double low, high;
  };
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      struct Range { double low, high; };
      Range f(ndarray<const double> x, double start) {
        Range r{start, start};
        for (auto i : prange(x.size())) {
          r.low = jitrun::minimum(r.low, x[i]);
          r.high = jitrun::maximum(x[i], r.high);
        }
        return r;
      })");
    const auto range = [&](const std::vector<double>& x, double start) {
      const auto [low, high] = kernel(x, start).value<Range>();
      return fmt::format("{} {}", std::isnan(low) ? NAN : low, std::isnan(high) ? NAN : high);
    };
    const std::vector<double> x = iota(300'001);
    CHECK(range(x, 5) == "0 300000");
    CHECK(range(x, NAN) == "nan nan");
    CHECK(range({0.0, -0.0, 0.0}, 0) == "-0 0");
    for (const std::size_t at : {0, 150'001, 300'000}) {
      std::vector<double> holed = x;
      holed[at] = NAN;
      CHECK(range(holed, 5) == "nan nan");
    }
  });
}

TEST_CASE("reading the best so far within the loop is an error") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(void f(ndarray<long> x) {
      jitrun::argmin<long> best;
      for (auto i : prange(x.size())) { best.update(x[i], i); x[i] = best.index; } })");
    CHECK_FAILS(CompileError, kernel(Indices(3)), ":3:", "best");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
