// Runs the kernels of tests/kernels/conformance, and compares their results with references.
#pragma once

#include <cmath>
#include <numbers>
#include <source_location>

#include "tests/support/support.h"

namespace jitrun::test {

using Ints = std::vector<int>;
using Longs = std::vector<long long>;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

/// Holds any result exactly, and gives references more precision than kernels have.
using Real = long double;

inline constexpr Real pi = std::numbers::pi_v<Real>;

/// One file's kernels, on one target.
struct Program {
  /// Where there is no GPU, this compiles and then throws Skipped.
  void launch(const char* kernel, const LaunchConfig& config, const std::vector<Arg>& args) const;

  Module module;
};

/// Runs `body` on every target, and once more with racecheck and boundscheck.
void conform(const char* file, void (*body)(const Program&));

/// A test case whose body sees `program`.
#define CONFORMANCE_CASE(file, title) \
  CONFORMANCE_CASE_AS(DOCTEST_ANONYMOUS(conformance_body), file, title)
#define CONFORMANCE_CASE_AS(body, file, title) \
  void body(const Program&);                   \
  TEST_CASE(title) { conform(file, body); }    \
  void body(const Program& program)

/// Pseudo-random numbers, fixed by the arguments. Both ends are included.
Ints random_ints(int count, int low, int high, int seed = 0);
/// The same in (-1, 1).
Floats random_floats(int count, int seed = 0);

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

/// A function of an index. It borrows a lambda, and is far quicker to compile than std::function.
class Indexed {
 public:
  template <std::invocable<int> F>
  Indexed(const F& f)
      : target_(&f),
        call_([](const void* p, int i) { return Real((*static_cast<const F*>(p))(i)); }) {}
  template <class T>
  Indexed(const std::vector<T>& values)
      : target_(&values), call_([](const void* p, int i) {
          return Real(static_cast<const std::vector<T>*>(p)->at(i));
        }) {}

  Real operator()(int i) const { return call_(target_, i); }

 private:
  const void* target_;
  Real (*call_)(const void*, int);
};

/// Over the indices from 0 up to `count`.
Real sum_of(int count, Indexed term);
Real max_of(int count, Indexed term);
Real min_of(int count, Indexed term);
/// Bit i is set where term(i) is not 0.
unsigned bits_of(int count, Indexed term);

/// A result may be off by either amount. With neither, it must be exact.
struct Tolerance {
  double absolute = 0, relative = 0;
};

void expect_each(int count, Indexed actual, Indexed expected, Tolerance tolerance = {},
                 std::source_location place = std::source_location::current());

template <class T>
void expect(const std::vector<T>& actual, Indexed expected, Tolerance tolerance = {},
            std::source_location place = std::source_location::current()) {
  expect_each(static_cast<int>(actual.size()), actual, expected, tolerance, place);
}

/// For kernels that use rows.cuh: `expected` has a function of the thread for each row.
void expect_rows(const Longs& actual, std::initializer_list<Indexed> expected,
                 std::source_location place = std::source_location::current());

}  // namespace jitrun::test
