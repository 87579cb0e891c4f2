// Parallel loops across SIMD lanes. The suite random has the random programs.

#include <cmath>
#include <numeric>

#include "tests/support/fenced_memory.h"
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

using Fence = FencedMemory::Fence;

// A loop whose length depends on the lane, which makes a gang worth having.
constexpr std::string_view collatz = R"(
  int collatz(unsigned n) {
    int steps = 0;
    for (; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
  }
)";

int steps_to_one(unsigned n) {
  return n <= 1 ? 0 : 1 + steps_to_one(n % 2 == 0 ? n / 2 : (3 * n) + 1);
}

// Compiles `source`, whose loop must be widened for these arguments, and calls it.
template <class... Args>
Result run_widened(Target target, std::string_view source, const Options& options, Args&&... args) {
  const Kernel kernel(target, std::string(collatz) + "[[jit]] " + std::string(source), options);
  CHECK_HAS(kernel.inspect(Listing::loops, args...), "widened to ");
  return kernel(args...);
}

TEST_SUITE_BEGIN("simd");

TEST_CASE("the listing gives a loop's lanes, or why it has none") {
  std::vector<float> a(8);
  const auto listing = [&](std::string_view body, const Options& options = {}) {
    const std::string source = fmt::format(
        "{} [[jit]] void f(ndarray<float> a) {{ for (auto i : prange(a.size())) {{ {} }} }}",
        collatz, body);
    return Kernel(Target::cpu, source, options).inspect(Listing::loops, a);
  };
  CHECK_HAS(listing("a[i] = collatz(i);"), "widened to ", " lanes");
  CHECK_HAS(listing("a[i] += 1;"), "vectorised to ", " lanes");
  CHECK_HAS(listing("long j = i; while (j < a.size() && a[j] < 1) ++j; a[i] = j;"), "no lanes: ");
  CHECK_HAS(
      listing("long r = i; for (long e = a.size(); e; e /= 2) r = r * r % (i + 1); a[i] = r;"),
      "no lanes: ");
  CHECK_HAS(listing("a[i] = collatz(i);", {{"opt", 1}}), "no lanes: opt is 1");
  CHECK_HAS(listing("a[i] = collatz(i);", {{"boundscheck", true}}), "no lanes: checks run");
  CHECK_HAS(listing(R"(printf("%ld\n", i);)"), "no lanes: most of its work is calls or atomics");
  CHECK_HAS(listing("while (atomicCAS(&a[0], 0.f, 1.f) != 0) {} atomicExch(&a[0], 0.f);"),
            "no lanes: it has a loop that may wait for a thread");
}

TEST_CASE("other instruction sets, and loops that are not worth widening") {
  for (const char* request : {"sse4,always", "avx2,always", "always"}) {
    const Finished run =
        run_process({binary_folder() / "jitrun-tests", "--test-suite=simd", "--test-case=lanes:*"},
                    {{"JITRUN_SIMD", request}});
    INFO(request, "\n", run.out);
    CHECK(run.status == 0);
  }
  const Finished run =
      run_jitrun({"run", test_data("increment.cpp"), "a=1,2"}, {{"JITRUN_SIMD", "neon"}});
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "'neon'", "sse4, avx2, avx512");
}

TEST_CASE("lanes: a loop that lanes leave at different times") {
  constexpr int rows = 23, columns = 77, limit = 90;
  std::vector<int> expected;
  for (int cell = 0; cell < rows * columns; ++cell) {
    const int row = cell / columns;
    const double cx = -2 + (cell % columns / 32.0), cy = -1 + (row / 16.0);
    volatile double xx = 0, yy = 0, xy = 0;  // So that nothing here is fused.
    int steps = 0;
    for (; steps < limit && xx + yy <= 4; ++steps) {
      const double x = xx - yy + cx, y = xy + xy + cy;
      xx = x * x;
      yy = y * y;
      xy = x * y;
    }
    expected.push_back(steps);
  }
  on_cpu_targets([&](Target target) {
    std::vector<int> counts(expected.size());
    run_widened(target, R"(void f(ndarray<int, 2> counts, int limit) {
      for (auto row : prange(counts.shape(0))) for (auto column : prange(counts.shape(1))) {
        double x = 0, y = 0;
        int steps = 0;
        for (; steps < limit; ++steps) {
          if (x * x + y * y > 4) break;
          const double next = x * x - y * y + (-2 + column / 32.0);
          y = 2 * (x * y) + (-1 + row / 16.0);
          x = next;
        }
        counts(row, column) = steps;
      }
    })",
                {{"fma", false}}, View(counts.data(), {rows, columns}), limit);
    CHECK(counts == expected);
  });
}

TEST_CASE_TEMPLATE("lanes: no access passes an array's ends", T, std::uint8_t, std::int16_t, float,
                   double) {
  const Kernel kernel(Target::cpu, std::string(collatz) + R"(
    [[jit]] template <class T> void f(ndarray<const T> in, ndarray<T> out, ndarray<T> reversed) {
      const int n = in.size();
      for (int i : prange(n)) {
        T sum = in[i] + in[n - 1 - i] + in[collatz(i) % n];
        if (i > 0) sum += in[i - 1];
        if (i + 1 < n) sum += in[i + 1];
        if (2 * i < n) sum += in[2 * i];
        out[i] = sum;
        reversed[n - 1 - i] = sum;
      }
    })");
  for (const Fence fence : {Fence::before, Fence::after}) {
    for (int n = 1; n <= 70; ++n) {
      const FencedMemory memory[] = {FencedMemory(n * sizeof(T), fence),
                                     FencedMemory(n * sizeof(T), fence),
                                     FencedMemory(n * sizeof(T), fence)};
      const auto in = memory[0].as<T>(), out = memory[1].as<T>(), reversed = memory[2].as<T>();
      for (int i = 0; i < n; ++i) in[i] = static_cast<T>(i % 13);
      kernel(in, out, reversed);

      const auto at = [&](int i) { return i >= 0 && i < n ? i % 13 : 0; };
      std::vector<T> expected(n);
      for (int i = 0; i < n; ++i) {
        expected[i] = static_cast<T>(at(i) + at(n - 1 - i) + at(steps_to_one(i) % n) + at(i - 1) +
                                     at(i + 1) + at(2 * i));
      }
      REQUIRE(std::vector(out.begin(), out.end()) == expected);
      REQUIRE(std::vector(reversed.rbegin(), reversed.rend()) == expected);
    }
  }
}

TEST_CASE_TEMPLATE("lanes: every third element, up to an array's end", T, std::uint8_t,
                   std::int16_t, float, double) {
  for (const int n : {1, 15, 16, 33, 64}) {
    const FencedMemory memory((3 * n - 2) * sizeof(T), Fence::after);
    const std::span<T> a = memory.as<T>();
    std::ranges::fill(a, T(1));
    run_widened(Target::cpu, R"(template <class T> void f(T* a, int n) {
      for (auto i : prange(n)) if (int steps = collatz(i); steps % 2 == 0) a[3 * i] += steps; })",
                {}, a, n);
    for (int k = 0; k < std::ssize(a); ++k) {
      const int steps = k % 3 == 0 ? steps_to_one(k / 3) : 0;
      REQUIRE(a[k] == static_cast<T>(steps % 2 == 0 ? 1 + steps : 1));
    }
  }
}

TEST_CASE("lanes: an inactive lane does not store, even what was there") {
  const std::size_t page = ::getpagesize(), per_page = page / sizeof(int);
  const FencedMemory memory(2 * page);
  const std::span<int> a = memory.as<int>().subspan(per_page - 5, 64);
  REQUIRE(::mprotect(a.data() + 5, page, PROT_READ) == 0);
  run_widened(Target::cpu, R"(void f(ndarray<int> a, int limit) {
    for (auto i : prange(a.size())) if (int steps = collatz(i + 2); i < limit) a[i] = steps;
  })",
              {}, a, 5);
  CHECK(std::vector(a.begin(), a.begin() + 6) == std::vector{1, 7, 2, 5, 8, 0});
}

TEST_CASE("lanes: an inactive lane does not follow a pointer, divide or fail") {
  const std::string_view source =
      R"(void f(ndarray<const long> divisors, ndarray<long> a, int bad) {
    for (auto i : prange(a.size())) {
      const long* divisor = divisors[i] != 0 ? &divisors[i] : nullptr;
      const int steps = collatz(i);
      if (divisor == nullptr) continue;
      assert(i != bad);
      a[i] = steps / *divisor + steps % int(*divisor);
    }
  })";
  std::vector<long> divisors(100), expected(100);
  for (int i = 0; i < 100; ++i) {
    divisors[i] = (i % 5) - 1;
    if (divisors[i] != 0)
      expected[i] = (steps_to_one(i) / divisors[i]) + (steps_to_one(i) % divisors[i]);
  }
  const Options strict{{"error_model", "python"}};
  std::vector<long> a(100);
  run_widened(Target::cpu, source, strict, divisors, a, 41);
  CHECK(a == expected);
  CHECK_FAILS(KernelError, run_widened(Target::cpu, source, strict, divisors, a, 42), "i != bad");
}

TEST_CASE("lanes: each has its own arrays and structs") {
  std::vector<int> expected(203);
  for (int i = 0; i < 203; ++i) {
    int digits[10] = {};
    for (const char digit : std::to_string(i * i * 7 + 1)) ++digits[digit - '0'];
    expected[i] = (100 * digits[i % 10]) + digits[4] + steps_to_one(i);
  }
  on_cpu_targets([&](Target target) {
    std::vector<int> a(expected.size());
    Kernel(target, std::string(collatz) + R"([[jit]] void f(ndarray<int> a) {
      for (int i : prange(a.size())) {
        struct { char digits[10] = {}; double steps; } tally;
        int copy[10];
        for (int n = i * i * 7 + 1; n > 0; n /= 10) ++tally.digits[n % 10];
        tally.steps = collatz(i);
        for (int k = 0; k < 10; ++k) copy[k] = tally.digits[k];
        a[i] = 100 * copy[i % 10] + tally.digits[4] + tally.steps;
      }
    })")(a);
    CHECK(a == expected);
  });
}

TEST_CASE("lanes: reductions and atomics count each iteration once") {
  constexpr int n = 10'007;
  std::vector<long> expected(8);
  for (int i = 0; i < n; ++i) {
    const int steps = steps_to_one(i);
    expected[0] += steps;
    expected[1] = std::max<long>(expected[1], steps);
    expected[2] ^= long{steps} * i;
    expected[3] += steps % 3 == 0 ? 1 : 0;
    ++expected[4 + (steps % 4)];
  }
  on_cpu_targets([&](Target target) {
    std::vector<long> totals(8);
    run_widened(target, R"(void f(int n, ndarray<long> totals) {
      double sum = 0;
      int most = 0;
      long mixed = 0;
      for (auto i : prange(n)) {
        const int steps = collatz(i);
        sum += steps;
        most = max(most, steps);
        mixed ^= steps * i;
        if (steps % 3 == 0) atomicAdd(&totals[3], 1);
        atomicAdd(&totals[4 + steps % 4], 1);
      }
      totals[0] = sum, totals[1] = most, totals[2] = mixed;
    })",
                {}, n, totals);
    CHECK(totals == expected);
  });
}

TEST_CASE("lanes: a recursive helper is called for each active one") {
  std::vector<int> a(45), expected(45);
  for (int i = 0; i < 45; i += 3) expected[i] = std::gcd(steps_to_one(i), i);
  Kernel(Target::cpu, std::string(collatz) + R"(
    [[gnu::noinline]] int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
    [[jit]] void f(ndarray<int> a) {
      for (int i : prange(a.size())) if (int steps = collatz(i); i % 3 == 0) a[i] = gcd(steps, i);
    })")(a);
  CHECK(a == expected);
}

TEST_CASE("lanes: the high bits of a product of shorts keep their sign") {
  std::vector<std::int16_t> a(64, -30'000), high(64), sign(64), expected(64);
  for (int i = 0; i < 64; ++i) expected[i] = std::floor(-30'000. * (500 * i + 1) / (1 << 20));
  Kernel(Target::cpu, R"(void f(const int16_t* a, int16_t* high, int16_t* sign) {
    for (auto i : prange(64)) high[i] = int64_t(a[i]) * int16_t(500 * i + 1) >> 20;
    for (auto i : prange(64)) sign[i] = int64_t(a[i]) * int16_t(500 * i + 1) >> 40;
  })")(a, high, sign);
  CHECK(high == expected);
  CHECK(sign == std::vector<std::int16_t>(64, -1));
}

TEST_CASE("lanes: a division that all share, under a condition that the first fails") {
  std::vector<long> a = iota<long>(64), out(64), expected(64);
  for (int i = 0; i < 64; ++i) expected[i] = i % 4 != 0 ? 100 % 7 : 0;
  Kernel(Target::cpu, R"(void f(const long* a, long* out, int n, unsigned at, unsigned period) {
    for (int i = 0; i < n; ++i) if (a[i] % 4 != 0) out[i] = a[at % period];
  })")(a, out, 64, 100, 7);
  CHECK(out == expected);
}

TEST_CASE("lanes: a load that nothing uses") {
  std::vector<short> a(40);
  Kernel(Target::cpu, R"(
    [[gnu::noinline]] short first(int a, short) { return a; }
    [[jit]] void f(ndarray<short> a, unsigned start) {
      for (auto i : prange(start, start + a.size())) a[int(i - start)] = first(i, a[int(i - start)]);
    })")(a, 0);
  CHECK(a == iota<short>(40));
}

TEST_CASE("a lock within a loop is not held against the other lanes") {
  on_cpu_targets([](Target target) {
    std::vector<int> state(2);
    Kernel(target, R"(void f(int* state) {
      for (auto i : prange(1000)) {
        while (atomicCAS(state, 0, 1) != 0) {}
        atomicExch(state + 1, atomicAdd(state + 1, 0) + 1);
        atomicExch(state, 0);
      }
    })")(state);
    CHECK(state == std::vector{0, 1000});
  });
}

}  // namespace
}  // namespace jitrun::test
