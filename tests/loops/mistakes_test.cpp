// Warnings of what is surely a mistake, and none of what only looks like one.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("mistakes");

std::string warnings_of(const char* code, Target target = Target::cpu,
                        const Options& options = {}) {
  const Kernel kernel(
      target,
      fmt::format("#include <algorithm>\n#include <numeric>\n#define HALF (1 / 2)\n#line 1\n"
                  "[[jit]] void f(ndarray<double> a, ndarray<double, 2> m, double x) {{\n{}\n"
                  "for (auto i : prange(a.size())) a[i] += x; }}",
                  code),
      options);
  kernel.compile(iota(4), Array::empty(DType::float64, {2, 2}), 1.0);
  return fmt::format("{}", fmt::join(kernel.function.warnings(), "\n"));
}

TEST_CASE("mistakes") {
  const std::pair<const char*, const char*> rows[] = {
      {"x = a[-1];", "a negative index does not count from the end. Write a.shape(0) - 1"},
      {"x = m(0, -2);", "Write m.shape(1) - 2"},
      {"auto s = 0; s += x; x = s;", "'s' is an integer, since it starts as 0, so 's += x' drops"},
      {"auto s = 1; s = s * x; x = s;", "Start it as 1.0"},
      {"auto top = 0; top = max(top, x); x = top;", "'top' is an integer"},
      {"x = 1 / 2 * x;", "'1 / 2' divides integers, and so is 0. Write 1.0 / 2"},
      {"auto s{0}; s += a[0]; x = s;", "'s' is an integer, since it starts as 0"},
      {"auto s = 7; s /= floor(x); x = s;", "'s' is an integer"},
      {"x = 4 / 3 * x;", "and so is 1"},
      {"x = pow(x, 1 / 3);", "'1 / 3' divides integers"},
  };
  on_every_target([&](Target target) {
    for (const auto& [code, warning] : rows)
      CHECK_HAS(warnings_of(code, target), "<source>:2:", warning);
  });
  CHECK_HAS(warnings_of("x = x != x;", Target::cpu, {{"fastmath", true}}),
            "'x != x' is always false");
  CHECK_HAS(warnings_of("x = a[0] == a[0];", Target::cpu, {{"fastmath", true}}), "is always true");
}

TEST_CASE("a mistake outside any function") {
  const Function f =
      jit("constexpr double third = 1 / 3;\ndouble f(double x) { return third * x; }");
  f(1.0);
  REQUIRE(f.warnings().size() == 1);
  CHECK_HAS(f.warnings()[0], "<source>:1:", "'1 / 3' divides integers");
}

TEST_CASE("under fastmath, only a test of computed values is in doubt") {
  const Options fast{{"fastmath", true}};
  for (const char* code : {"x = std::isnan(a[0] / x);", "double q = a[0] * x; x = isinf(q);"})
    CHECK_HAS(warnings_of(code, Target::cpu, fast), "reliable only on values read from memory");
  for (const char* code : {"x = std::isnan(a[0]);", "const double v = a[0]; x = isfinite(v);",
                           "auto next = [&] { return ++x; }; x = next() == next();",
                           "int k = 0; x = a[k++] != a[k++];"}) {
    CHECK_MESSAGE(!has(warnings_of(code, Target::cpu, fast), "fastmath"), code);
  }
}

TEST_CASE("no mistakes") {
  for (const char* code :
       {"x = (&a[1])[-1];", "x = a.shape(-1);", "int s = 0; s += x; x = s;",
        "auto s = 0.0; s += x; x = s;", "auto s = 0; s += int(x); x = s;", "x = 4 / 2 * x;",
        "x = a[7 / 2];", "x = HALF * x;", "x = x != x;",
        "auto s = 0; s = floor(x); s += 2 * round(x); x = s;", "if constexpr (false) x = a[-1];"}) {
    CHECK_MESSAGE(warnings_of(code).empty(), code);
  }
}

TEST_CASE("a standard algorithm that runs on the host over a GPU's array") {
  on_cuda([] {
    CHECK_HAS(
        warnings_of("std::sort(a.data(), a.data() + a.size());", cuda),
        "<source>:2:1: warning: std::sort runs on the host and touches array elements on the GPU");
    CHECK_HAS(warnings_of("x = std::accumulate(&a[0], &a[0] + 4, 0.0);", cuda),
              "std::accumulate runs on the host");
    for (const char* code :
         {"double t[] = {x, 1}; std::sort(t, t + 2); x = t[0];", "auto b = a; std::swap(a, b);",
          "for (auto i : prange(2)) std::sort(&m(i, 0), &m(i, 0) + 2);"}) {
      CHECK_MESSAGE(warnings_of(code, cuda).empty(), code);
    }
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
