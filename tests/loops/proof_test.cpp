// Which plain loops are proven independent. A proven loop must give the serial answer.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("proof");

constexpr const char* helpers = R"(
  struct Pair { ndarray<long> p, q; };
  long counter;
  long square(long x) { return x * x; }
  long gcd(long x, long y) { return y == 0 ? x : gcd(y, x % y); }
  long at(ndarray<const long> v, long i) { return v[i]; }
  void put(ndarray<long> v, long i, long x) { v[i] = x; }
  long& cell(const Pair& pair, long i) { return pair.p[i]; }
  void clear(long* row, int n) { for (int j = 0; j < n; ++j) row[j] = j; }
  auto shift(long by) { return [by](long i) { return i + by; }; }
  struct Ticket { long n = ++counter; };
  struct Leaky { mutable long k; };
  long tick() { return ++counter; })";

// The loop in question starts line 2.
std::string program(std::string_view code) {
  const std::size_t start = code.find('@');
  return fmt::format(
      "{}\n#line 1\n[[jit]] long f(ndarray<long> a, ndarray<long> b, ndarray<long, 2> m, int n, "
      "int k) {{ long s = 0; {}\n{} return s; }}",
      helpers, code.substr(0, start == std::string_view::npos ? 0 : start), code.substr(start + 1));
}

struct Data {
  static constexpr int n = 200;
  std::vector<long> a = iota<long>(3 * n * n), b = iota<long>(3 * n * n), m = iota<long>(n * n);
  long result = 0;

  template <class Call>
  auto apply(const Call& call) {
    return call(a, b, View(m.data(), {n, n}), n, 3);
  }
  Data& run(const Kernel& kernel) {
    result = apply(kernel).value<long>();
    return *this;
  }
  bool operator==(const Data&) const = default;
};

std::string verdict(std::string_view code) {
  const Kernel kernel(Target::parallel, program(code));
  const std::string listing =
      Data().apply([&](auto&&... args) { return kernel.inspect(Listing::loops, args...); });
  const std::size_t start = listing.find("<source>:2:1: ");
  return listing.substr(start + 14, listing.find('\n', start) - start - 14);
}

TEST_CASE("loops that are proven independent") {
  const char* const rows[] = {
      "for (int64_t i = 0; i < a.size(); ++i) a[i] += 1;",
      "for (size_t i = 1; i <= a.size() - 2; i++) b[i] = a[i - 1] + a[i + 1];",
      "for (int i = n * n - 1; i >= 1; i -= 2) a[i] = a[i - 1] + i;",
      "for (unsigned i = 0; i != 1000; i = i + 1) a[2 * i] = a[2 * i + 3];",
      "for (int i = 0; n * n > i; i += k) a[i] = -a[i];",
      "for (int i = 0; i < n; ++i) a[i] = a[i + n];",
      "for (int i = 1; i < n; ++i) a[i] += a[0];",
      "for (int i = 0; i < n; ++i) a[n - 1 - i] = b[b[i]];",
      "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) a[i * n + j] += m(j, i);",
      "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) a[j * n + i] += j;",
      "for (int i = 1; i < n - 1; ++i) for (int j = 1; j < n - 1; ++j) a[i * n + j] += a[i * n + j "
      "- 1];",
      "for (int i = 0; i < n; ++i) for (int j = 0; j <= i; ++j) a[i * n + j] = j;",
      "for (int i = 0; i < k; ++i) for (int j = 0; j < n; ++j) for (int l = 0; l < n; ++l) a[(i * "
      "n + j) * n + l] += l;",
      "for (int i = 0; i < n * n; i += 64) for (int j = i; j < min(i + 64, n * n); ++j) a[j] += 1;",
      "for (int i = 0; i < n; ++i) for (int j = 1; j < n; ++j) m(i, j) += m(i, j - 1);",
      "for (int i = 0; i < n; ++i) { auto row = m[i]; row[b[i] % n] += 1; }",
      "for (int i = 0; i < n; ++i) { long t = 0, u[2] = {}; for (int j = 0; j < n; ++j) t += m(i, "
      "j); u[t & 1] = t; a[i] = u[0]; }",
      "for (int i = 0; i < n; ++i) { const long j = 3 * i; long& x = a[j + 1]; x = a[j] > a[j + 2] "
      "? a[j] : b[i]; }",
      "for (int i = 0; i < n; ++i) put(a, i, square(at(b, i + 1)) + gcd(i, 12) + lround(sqrt(1.0 * "
      "i * i)));",
      "for (int i = 0; i < n; ++i) std::swap(a[i], b[n - i]);",
      "for (int i = 0; i < n; ++i) clear(&a[i * n], n);",
      "for (int i = 0; i < n; ++i) { long x = i; while (x > 1) x /= 2; if (x) continue; assert(i "
      "== 0); a[i] = 7; }",
      "unsigned down = -1;@for (unsigned i = 100; i > 0; i += down) s += i;",
      "long* p = a.data();@for (int i = 0; i < n; ++i) *(p + i) += 2;",
      "Pair pair{a, b};@for (int i = 0; i < n * n; ++i) cell(pair, i) = pair.q[i + 1];",
      "auto c = a;@for (int i = 1; i < n * n; ++i) c[i] = a[i - 1] + 1;",
      "for (int t = 0; t < 3; ++t, std::swap(a, b))@for (int i = 1; i < n * n; ++i) b[i] = a[i - "
      "1] + a[i + 1];",
  };
  for (const char* row : rows) {
    CAPTURE(row);
    CHECK_HAS(verdict(row), "parallel: proven independent");
    const Data serial = Data().run(Kernel(Target::cpu, program(row), {{"opt", 0}}));
    on_targets({Target::parallel, Target::cuda},
               [&](Target target) { CHECK((Data().run(Kernel(target, program(row))) == serial)); });
  }
}

TEST_CASE("loops that stay serial, and why") {
  const std::pair<const char*, const char*> rows[] = {
      {"for (int i = 1; i < n; ++i) a[i] += a[i - 1];",
       "'a[i]' may be the element that another iteration reads as 'a[i - 1]'"},
      {"for (int i = 0; i < n; ++i) a[i] = a[i + 1];", "another iteration reads"},
      {"for (int i = 0; i < n; ++i) a[i] = a[n - 1 - i];", "another iteration reads"},
      {"for (int i = 0; i < n; ++i) a[i] += a[0];", "another iteration reads"},
      {"for (int i = 0; i <= n; ++i) a[i] = a[i + n];", "another iteration reads"},
      {"for (int i = 0; i < n; ++i) a[2 * i] = a[2 * i + 4];", "another iteration reads"},
      {"for (int i = 0; i < n; ++i) a[0] = i;",
       "two iterations may write the same element, 'a[0]'"},
      {"for (int i = 0; i < n; ++i) a[b[i]] += 1;", "same element"},
      {"for (int i = 0; i < n; ++i) a[i / 2] = i;", "same element"},
      {"for (int i = 0; i < n; ++i) a[i * k] = i;", "same element"},
      {"for (int i = 0; i < n; ++i) a[(unsigned char)i] = i;", "same element"},
      {"for (unsigned i = 0; i < n; ++i) a[i * 0x80000000u] = i;", "same element"},
      {"for (int i = 0; i < n; ++i) for (int j = 0; j <= n; ++j) a[i * n + j] = i;",
       "same element"},
      {"for (int i = 0; i < n; ++i) for (int j = 0; j < k; ++j) a[i * n + j] = i;", "same element"},
      {"for (int i = 0; i <= n; ++i) for (int j = 0; j < n; ++j) a[j * n + i] = i;",
       "same element"},
      {"for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) a[i + j] = i;", "same element"},
      {"for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) m(i, j) = m(j, i);",
       "another iteration reads"},
      {"for (int i = 0; i < n; ++i) { int j = i; if (b[i]) j = 0; a[j] = i; }", "same element"},
      {"for (int i = 0; i < n; ++i) { long* p = &a[i]; ++p; *p = a[i]; }", "another iteration"},
      {"for (int i = 0; i < n; ++i) { int j = i; [&] { j = 0; }(); a[j] = i; }", "same element"},
      {"for (int i = 0; i < n; ++i) ((char*)&a[i])[9] = a[i];", "another iteration"},
      {"for (int i = 1; i < n; ++i) m.data()[i] = m(0, i - 1);", "another iteration reads"},
      {"for (int i = 1; i < n; ++i) put(a, i, at(a, i - 1));", "another iteration reads"},
      {"for (int i = 0; i < a[0]; ++i) a[i] = 0;", "another iteration reads as 'a[0]'"},
      {"long& first = a[0];@for (int i = 0; i < n; ++i) a[i] = first + 1;",
       "another iteration reads as 'first'"},
      {"for (int i = 0; i < n; ++i) { s += a[i]; a[i] = s; }", "'s' is written and also read"},
      {"for (int i = 0; i < n; ++i) s = s * 31 + a[i];",
       "'s' is written in a way that is no reduction"},
      {"int top = 0;@for (int i = 0; i < n; ++i) top = max(top, a[i]);", "narrowing"},
      {"for (int i = 0; i < n; ++i) a[i] = tick();", "'counter' is written"},
      {"for (int i = 0; i < n--; ++i) a[i] = 0;", "'n' is written"},
      {"for (int i = 0; i < n; ++i) { if (a[i]) break; a[i] = 1; }", "'break' leaves it early"},
      {"for (int i = 0; i < n; ++i) atomicAdd(&a[i], 1);", "it calls atomicAdd"},
      {"for (int i = 0; i < n; ++i) printf(\"%d\", i);", "it calls printf"},
      {"volatile long* v = a.data();@for (int i = 0; i < n; ++i) v[i] = 1;", "volatile"},
      {"auto g = k ? square : +[](long x) { return x; };@for (int i = 0; i < n; ++i) a[i] = g(i);",
       "effects are unknown"},
      {"for (int i = 0; i < n; ++i) a[i++] = 0;", "may change the index 'i'"},
      {"for (int i = 1; i < n; i *= 2) a[i] = 0;", "fixed step"},
      {"for (double x = 0; x < n; ++x) s += 1;", "not a 32- or 64-bit integer"},
      {"for (size_t i = n - 1; i != size_t(-1); --i) a[i] = 1;", "towards a fixed integer bound"},
      {"for (int i = 0; i < n; ++i) { auto g = shift(0), h = shift(1); a[h(i)] = a[g(i)]; }",
       "another iteration reads"},
      {"for (int i = 0; i < n; ++i) { Ticket t[2] = {}; a[i] = t[1].n; }", "'counter' is written"},
      {"const Leaky zero{0};@for (int i = 0; i < n; ++i) { const Leaky c = zero; c.k = -i; ++a[i + "
       "c.k]; }",
       "same element"},
      {"for (long i = 0; i < n; ++i) { long j = i; const long& r = j; const_cast<long&>(r) = 0; "
       "++a[j]; }",
       "casts away const"},
      {"for (long i = 0; i < n; ++i) { unsigned j = i << 15; if (j < n) ++a[j]; }", "same element"},
      {"while (s < n) a[s++] = 0;", "not a counted for loop"},
  };
  for (const auto& [code, reason] : rows) {
    CAPTURE(code);
    CHECK_HAS(verdict(code), "serial: ", reason);
  }
}

TEST_CASE("a function with no parallel loop is an error on cuda and a warning on parallel") {
  constexpr const char* scan =
      "void f(ndarray<int> a) {\n for (int i = 1; i < a.size(); ++i)\n a[i] += a[i - 1]; }";
  std::vector<int> a{1, 2, 3};
  const Function parallel = jit(scan, {{"target", "parallel"}});
  parallel(a);
  CHECK(a == std::vector{1, 3, 6});
  REQUIRE(parallel.warnings().size() == 1);
  CHECK_HAS(parallel.warnings()[0], "<source>:2:2: warning", "no parallel loop", "on line 3",
            "'a[i - 1]'");
  on_cuda([&] {
    CHECK_FAILS(CompileError, Kernel(Target::cuda, scan).compile(a), "<source>:2:2: error",
                "no parallel loop", "on line 3", "'a[i - 1]'");
    CHECK_FAILS(CompileError, Kernel(Target::cuda, "\nint f() { return 1; }").compile(),
                "<source>:2:5", "no loop at all");
  });
}

TEST_CASE("on cpu, a plain loop keeps its order of additions") {
  std::vector<float> x(100'000, 0.1F);
  const Function sum =
      jit("float f(ndarray<const float> x) { float s = 0; for (int i = 0; i < x.size(); ++i) s += "
          "x[i]; return s; }");
  CHECK(sum(x).value<float>() == std::accumulate(x.begin(), x.end(), 0.0F));
}

TEST_CASE("a template's loop is parallel only if it is so in every instantiation") {
  constexpr const char* source = R"(
    template <int Shift> void move(ndarray<long> a) { for (long i = 1; i < a.size(); ++i) a[i] = a[i - Shift] + 1; }
    [[jit]] void f(ndarray<long> a) { move<0>(a); move<1>(a); })";
  std::vector<long> a(500'000);
  jit(source, {{"target", "parallel"}})(a);
  CHECK(a == iota<long>(a.size()));
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
