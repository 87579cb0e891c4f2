// prange loops: their index spaces, what they may use, and what they may not do.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("prange");

// Runs `body` with an array `a` of `size` zeros, and returns the array.
std::vector<long> after(Target target, std::string_view body, std::size_t size,
                        std::string_view helpers = "") {
  std::vector<long> a(size);
  Kernel(target, fmt::format("{}\n[[jit]] void f(ndarray<long> a) {{ {} }}", helpers, body))(a);
  return a;
}

TEST_CASE("ranges are Python's") {
  on_every_target([](Target target) {
    const Kernel mark(target,
                      "void f(ndarray<int> a, long b, long e, long s) {\n for (auto i : prange(b, "
                      "e, s)) a[i + 3] += 1; }");
    const auto marked = [&](long begin, long end, long step) {
      std::vector<int> a(8);
      mark(a, begin, end, step);
      return a;
    };
    CHECK(marked(-3, 5, 3) == std::vector{1, 0, 0, 1, 0, 0, 1, 0});
    CHECK(marked(4, -2, -2) == std::vector{0, 0, 0, 1, 0, 1, 0, 1});
    CHECK(marked(2, 2, 1) == std::vector<int>(8));
    CHECK(marked(0, 4, -1) == std::vector<int>(8));
    CHECK_FAILS(KernelError, marked(0, 4, 0), ":2: the step of a prange is 0");
  });
}

TEST_CASE("on cpu, a loop of straight arithmetic stays in place, and can still be stopped") {
  const Function f = jit(R"(
    void f(ndarray<long> a, long from, long to) {
      if (from <= to)
        for (const long shift = 2; int i : prange(from, to)) a[i] += i + shift;
      else
        a[0] = -1;
    })");
  std::vector<long> a(50'002);
  CHECK(!has(f.inspect(Listing::ir, {a, 0, 0}), "sweep"));
  for (const long to : {3, 4, 16'387, 16'388, 50'000}) {
    std::vector<long> found(a.size()), expected(a.size());
    for (long i = 3; i < to; ++i) expected[i] = i + 2;
    f(found, 3, to);
    CHECK(found == expected);
  }
  f(a, 1, 0);
  CHECK(a[0] == -1);

  std::stop_source stop;  // NOLINT(misc-const-correctness)
  stop.request_stop();
  CHECK_FAILS(Cancelled, f.call({a, 0, 50'000}, {.stop = stop.get_token()}), "stop");
}

TEST_CASE("indices have 64 bits") {
  on_every_target([](Target target) {
    CHECK(Kernel(target,
                 "long f() { long s = 0; for (auto i : prange(2147483649)) s += i; return s; }")()
              .value<long>() == 2305843010287435776);
  });
}

TEST_CASE("the ways to write a loop") {
  const std::vector<long> expected{0, 1, 2, 3};
  const std::pair<const char*, const char*> rows[] = {
      {"for (int i : prange(4)) a[i] = i;", ""},
      {"for (const auto& i : prange(4)) { if (i == 0) continue; a[i] = i; }", ""},
      {"for (size_t i : prange(a.size())) if (i) a[i] = i; else a[i] = 0;", ""},
      {"auto all = prange(4); for (auto i : all) a[i] = i;", ""},
      {"for (long n = 4; auto n2 : prange(n)) a[n2] = n2 + n - 4;", ""},
      {"long n = 4; for (auto n : prange(n)) a[n] = n;", ""},
      {"if (a.size() > 9) a[0] = 9; else for (auto i : prange(4)) a[i] = i;", ""},
      {"for (auto i : prange(4)) switch (i) { case 0: break; default: a[i] = i; }", ""},
      {"for (auto i : prange(4)) for (int k = 0;; ++k) { if (k == i) break; ++a[i]; }", ""},
      {"for (auto i : prange(4)) for (auto j : prange(i)) atomicAdd(&a[i], 1);", ""},
      {"for (auto i : prange(4)) { long t[3] = {i, 0, 0}; t[i % 2 + 1] = 5; a[i] = t[0]; }", ""},
      {"\n#pragma unroll\nfor (auto i : prange( // the count\n 4))\n a[i] = i + __LINE__ - 6;", ""},
      {"EACH(i, 4) SET(i);",
       "#define EACH(i, n) for (auto i : prange(n))\n#define SET(i) a[i] = i"},
      {"for (auto i : prange(4)) TWO(i)", "#define TWO(i) a[i] = i; a[0] += 0;"},
      {"const long w[] = {0, 1, 2, 3}; constexpr int one = 1; for (auto i : prange(4)) a[i] = w[i] "
       "* std::min(one, 2);",
       ""},
      {"for (auto i : prange(4)) a[i] = table[i];", "constexpr long table[] = {0, 1, 2, 3};"},
      {"long t[2] = {0, 1}; const long& zero = t[0]; for (auto i : prange(4)) a[i] = i + zero * "
       "t[1];",
       ""},
      {"auto [x, y] = P{1, 0}; for (auto i : prange(4)) a[i] = i * x + y;",
       "struct P { long x, y; };"},
      {"long k = 1; auto set = [=](long i) { a[i] = i * k; }; for (auto i : prange(4)) set(i);",
       ""},
      {"auto run = [&](long k) { for (auto i : prange(4)) a[i] += i * k; }; run(2); run(-1);", ""},
      {"map(a, [](long i) { return 3 * i; }); map(a, [](long i) { return -2 * i; });",
       "template <class F> static void map(ndarray<long> a, F g) { for (auto i : prange(a.size())) "
       "a[i] += g(i); }"},
      {"fill<true>(a, 2); fill<false>(a, 7);",
       "template <bool B> void fill(ndarray<long>& a, long k) { for (auto i : prange(4)) { if "
       "constexpr (B) a[i] = i * k; else a[i] /= 2; } }"},
      {"add(a, 1, -1);",
       "void add(ndarray<long> a, auto... k) { for (auto i : prange(4)) a[i] = (i + ... + k); }"},
      {"Grid{a, 1}.fill();",
       "struct Grid { ndarray<long> v; long k; long at(long i) const { return i * k; } void fill() "
       "{ for (auto i : prange(v.size())) v[i] = at(i); } };"},
      {"a[0] = count(0); for (auto i : prange(1, 4)) a[i] = count(i);",
       "long count(long n) { long s = 0; for (auto j : prange(n)) ++s; return s; }"},
      {"long* p = a.data() + 1; for (auto i : prange(3)) p[i] = i + 1;", ""},
      {"for (auto i : prange(4)) a[i] = first(a) * 0 + i;",
       "template <class T> long first(ndarray<const T> x) { return x.size(); }"},
  };
  for (const auto& [body, helpers] : rows) {
    CAPTURE(body);
    on_every_target([&](Target target) { CHECK(after(target, body, 4, helpers) == expected); });
  }
}

TEST_CASE("a template's local constant may size an array in the loop") {
  on_every_target([](Target target) {
    const Kernel sum_tiles(target, R"(template <class T> void f(ndarray<T> a) {
      constexpr int rows = sizeof(T);
      const auto columns = rows / 2;
      for (auto i : prange(a.size())) {
        T line[rows] = {}, tile[2][columns + 1] = {{1}, {2}};
        line[rows - 1] = i;
        a[i] = line[rows - 1] + tile[1][0] + sizeof tile;
      } })");
    std::vector<int> a(3);
    sum_tiles(a);
    CHECK(a == std::vector{26, 27, 28});
  });
}

TEST_CASE("directly nested loops are one index space") {
  constexpr const char* source = R"(void f(ndarray<int, 3> a) {
    for (auto i : prange(a.shape(0))) {
      for (auto j : prange(a.shape(1) - 1, -1, -1))
        for (auto k : prange(a.shape(2))) a(i, j, k) += (i * a.shape(1) + j) * a.shape(2) + k;
    } })";
  on_every_target([&](Target target) {
    const Kernel kernel(target, source);
    CHECK_HAS(kernel.inspect(Listing::loops, Array::empty(DType::int32, {1, 1, 1})),
              ":2:5: parallel: prange", ":3:7: parallel: one index space with the loop on line 2",
              ":4:9: parallel: one index space");
    for (const Dims& shape : {Dims{3, 701, 97}, Dims{100'003, 1, 2}, Dims{1, 1, 1}}) {
      std::vector<int> a(shape[0] * shape[1] * shape[2]);
      kernel(View(a.data(), shape));
      CHECK(a == iota<int>(a.size()));
    }
  });
}

TEST_CASE("what a prange may not do is an error at its line") {
  const std::pair<const char*, const char*> rows[] = {
      {"x = i;", "outer variable 'x'"},
      {"x += i; a[i] = x;", "also read"},
      {"x += i; a[i] = alias;", "also used as 'alias'"},
      {"x += i; x *= 2;", "updated another way"},
      {"a[x++] = i;", "outer variable 'x'"},
      {"x = i - x;", "no reduction"},
      {"x += 0.5;", "which an integer truncates"},
      {"x = x + a[i] * 0.5;", "which an integer truncates"},
      {"a[i] = random();", "outer variable 'random' is"},
      {"t[i] = 1;", "outer variable 't'"},
      {"if (a[i] > x) x = a[i];", "x = max(x, e)"},
      {"set(x);", "outer variable 'x'"},
      {"long* p = &x; *p = 1;", "outer variable 'x'"},
      {"a = ndarray<long>();", "outer variable 'a'"},
      {"if (i) break;", "'break' cannot leave"},
      {"if (i) return;", "'return' cannot leave"},
      {"a[0] += i;", "atomicAdd"},
      {"a[x + 1] = max(a[x + 1], i);", "same element"},
      {"long old = a[0]; a[0] = old + 1;", "same element"},
      {"for (int j = 0; j < 2; ++j) ++a[j];", "same element"},
  };
  for (const auto& [statement, problem] : rows) {
    CAPTURE(statement);
    const std::string source = fmt::format(
        "void f(ndarray<long> a) {{ long x = 0, t[4], &alias = x; jitrun::rng random(1, 2);\n for "
        "(auto i : prange(4)) {{\n "
        "auto set = "
        "[](long& r) {{ r = 1; }}; {} }} }}",
        statement);
    on_every_target([&](Target target) {
      CHECK_FAILS(CompileError, Kernel(target, source).compile(iota<long>(4)),
                  "<source>:3:", problem);
    });
  }
}

TEST_CASE("an update at a data-dependent index is a warning, and atomicAdd is the cure") {
  on_every_target([](Target target) {
    const Kernel racy(
        target, "void f(ndarray<long> h) {\n for (auto i : prange(1000000)) h[i % 2] += 1; }");
    racy.compile(iota<long>(2));
    REQUIRE(racy.function.warnings().size() == 1);
    CHECK_HAS(racy.function.warnings()[0], "<source>:2:33: warning", "'h[i % 2]'", "atomicAdd");
    CHECK(after(target, "for (auto i : prange(1000000)) atomicAdd(&a[i % 2], 1);", 2) ==
          std::vector<long>{500000, 500000});
  });
}

TEST_CASE("a prange that plainly depends on its neighbour gets a warning") {
  const auto warnings = [](const char* statement) {
    const Function f =
        jit(fmt::format("void f(ndarray<long> a) {{ for (auto i : prange(1, 9)) {} }}", statement));
    f.compile({iota<long>(1)});
    return fmt::format("{}", fmt::join(f.warnings(), ""));
  };
  CHECK_HAS(warnings("a[i] += a[i - 1];"), "warning: 'a[i]' may be the element", "'a[i - 1]'");
  CHECK(warnings("a[2 * i] += a[2 * i - 1];").empty());
  CHECK(warnings("a[i] += a[i + 8];").empty());
}

TEST_CASE("on the CPU, iterations can share a local") {
  on_cpu_targets([](Target target) {
    CHECK(after(target,
                "long t[] = {1, 2, 3}, *end = t + 3; for (auto i : prange(2)) for (long* p = t; p "
                "!= end; ++p) a[i] += *p;",
                2)[1] == 6);
    CHECK(after(target,
                "long t[] = {1, 2}; const long& first = t[0]; for (auto i : prange(2)) a[i] = "
                "(&first)[i];",
                2)[1] == 2);
    CHECK(after(target, "long n = 0; for (auto i : prange(100000)) atomicAdd(&n, 1); a[0] = n;",
                1)[0] == 100000);
    CHECK(after(target,
                "long t[2] = {}; long* p = t; for (auto i : prange(2)) { p[i] = 5; a[i] = t[i]; }",
                2) == std::vector<long>{5, 5});
    CHECK(after(target,
                "long x = 0, y = 0; for (auto i : prange(2)) *(i ? &x : &y) = i + 1; a[0] = x + y;",
                1)[0] == 3);
  });
}

TEST_CASE("a global's initialiser may run a prange, or fail") {
  constexpr const char* source =
      R"(long count() { long s = 0; for (auto i : prange(N)) ++s; assert(s > 0); return s; }
    long counted = count();
    [[jit]] long f() { return counted + count(); })";
  on_cpu_targets([&](Target target) {
    CHECK(Kernel(target, source, {{"defines", {"N=1000000"}}})().value<long>() == 2'000'000);
    CHECK_FAILS(KernelError, Kernel(target, source, {{"defines", {"N=0"}}})(), "s > 0");
  });
}

TEST_CASE("a failed assert is a KernelError, and the next call works") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        "long f(long bad) { long s = 0;\n for (auto i : prange(1000000)) {\n "
                        "assert(i != bad); s += 1; }\n assert(bad != -2); return s; }");
    for (const long bad : {57, 999'999, 0}) {
      CHECK_FAILS(KernelError, kernel(bad), "f: <source>:3: assertion failed: i != bad");
      CHECK(kernel(-1).value<long>() == 1000000);
    }
    CHECK_FAILS(KernelError, kernel(-2), ":4: assertion failed: bad != -2");
    CHECK(Kernel(target, "int f() { for (auto i : prange(9)) assert(false); return 1; }",
                 {{"defines", {"NDEBUG"}}})()
              .value<int>() == 1);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
