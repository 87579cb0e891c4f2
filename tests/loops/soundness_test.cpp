// Loops that a careless proof or rewriting would get wrong. g++ gives each its right answer.

#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("soundness");

// The body of `long f(long* a, long* b, long n)`, and what stands before that.
struct LoopCase {
  const char* body;
  const char* helpers = "";
  const char* verdict = "";  // Of some loop, on `parallel`.
};

struct Outcome {
  static constexpr long n = 200'000;
  std::vector<long> a = iota<long>(n), b = iota<long>(n);
  long result = 0;

  bool operator==(const Outcome&) const = default;
};

std::string in_namespace(std::size_t number, const LoopCase& row) {
  return fmt::format("namespace case{} {{\n{}\nlong f(long* a, long* b, long n) {{\n{} }} }}\n",
                     number, row.helpers, row.body);
}

bool is_beyond_nvrtc(std::string_view source) {
  return has(source, "({ ") || has(source, "thread_local") || has(source, "_overflow") ||
         has(source, "FUNCTION");
}

// On cuda a case may be refused, but it may not be wrong.
void check_against_reference(std::span<const LoopCase> rows) {
  std::string program;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    program +=
        in_namespace(k, rows[k]) + fmt::format("extern \"C\" {{ auto f{0} = case{0}::f; }}\n", k);
  }
  const Reference reference(program);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::string source =
        "#include <algorithm>\n#include <type_traits>\n" + in_namespace(k, rows[k]);
    CAPTURE(source);
    Outcome expected;
    expected.result = reference.get<long (*)(long*, long*, long)>(fmt::format("f{}", k))(
        expected.a.data(), expected.b.data(), Outcome::n);
    on_every_target([&](Target target) {
      if (target == Target::cuda && is_beyond_nvrtc(source)) return;
      const Kernel kernel(target, source, {{"entry", "f"}, {"parallel.threads", 4}});
      Outcome got;
      if (target == Target::parallel && *rows[k].verdict != '\0')
        CHECK_HAS(kernel.inspect(Listing::loops, got.a, got.b, Outcome::n), rows[k].verdict);
      const std::string refusal = message_of<CompileError>(
          [&] { got.result = kernel(got.a, got.b, Outcome::n).value<long>(); });
      if (target == Target::cuda &&
          (has(refusal, "no parallel loop") || has(refusal, "on the GPU cannot use") ||
           has(refusal, "cannot run on the GPU"))) {
        return;
      }
      CHECK_MESSAGE((got == expected), refusal, "; it gave ", got.result, " for ", expected.result);
    });
  }
}

constexpr const char* proven = "parallel: proven";

TEST_CASE("a captured object is copied only where the loop cannot tell") {
  const LoopCase rows[] = {
      {"Scaled s; s.fill(a, n); return 0;",
       "template <class D> struct Filler { void fill(long* a, long n) { for (auto i : prange(n)) "
       "a[i] = static_cast<D*>(this)->at(i); } };\n"
       "struct Scaled : Filler<Scaled> { long by = 11; long at(long i) { return by * i; } };"},
      {"Tail t; const Head& h = t; for (long i = 0; i < n; ++i) a[i] = rest(h); return 0;",
       "struct Head { long x = 1; }; struct Tail : Head { long y = 9; };\n"
       "long rest(const Head& h) { return static_cast<const Tail&>(h).y; }",
       proven},
      {"long t[2] = {4, 5}; const long& x = t[0]; for (long i = 0; i < n; ++i) { const long* p = "
       "a; p = &x; b[i] = 0; if (i == 0) b[i] = p[1]; } return 0;"},
      {"long t[2] = {4, 5}; const long& x = t[0]; for (auto i : prange(n)) { const long* p = a; p "
       "= &x; b[i] = p[1]; } return 0;"},
      {"long cells[4] = {}, *slots[4], **table = slots; for (long i = 0; i < 4; ++i) table[i] = "
       "&cells[i]; *slots[3] = 8; return cells[3];",
       "", proven},
      {"long x = 3; for (auto i : prange(1)) kept = &x; x = 6; return *kept;",
       "long* slot[1]; long** where = slot;\n#define kept where[0]"},
      {"const long& mine = b[7]; for (long i = 0; i < n; ++i) a[i] = &b[i] == &mine; return 0;", "",
       proven},
      {"long x = 0; return same(a, n, x, x);",
       "long same(long* a, long n, const long& p, const long& q) { for (long i = 0; i < n; ++i) "
       "a[i] = &p == &q; return 0; }",
       proven},
      {"long x = 0; const auto at = uintptr_t(&x); for (long i = 0; i < n; ++i) a[i] = "
       "uintptr_t(&x) == at; return 0;"},
      {"long s = 0; const long* p = &s; for (long i = 0; i < n; ++i) { s += 1; a[i] = p == &s; } "
       "return s;"},
      {"static long x; const long& r = x; for (auto i : prange(n)) a[i] = &x == &r; return 0;"},
      {"long x = 3; const auto at = uintptr_t(&x); for (auto i : prange(n)) a[i] = *(long*)at; "
       "return 0;"},
      {"Greedy g; for (long i = 0; i < n; ++i) a[i] = g.x; return 0;",
       "struct Greedy { long x = 2; Greedy() = default; template <class T> Greedy(T&&) : x(-1) {} "
       "};",
       proven},
      {"Unique u; for (long i = 0; i < n; ++i) a[i] = u.x; return 0;",
       "struct Unique { long x = 2; Unique() = default; Unique(Unique&&) = default; };", proven},
      {"Counted c; auto get = [c] { return c.x; }; for (long i = 0; i < n; ++i) a[i] = get(); "
       "return copies;",
       "long copies; struct Counted { long x = 2; Counted() = default; Counted(const Counted&) { "
       "++copies; } };"},
      {"const Memo m; auto set = +[](const Memo& m) { m.x = 4; }; for (auto i : prange(1)) set(m); "
       "return m.x;",
       "struct Memo { mutable long x = 0; };"},
  };
  check_against_reference(rows);
}

TEST_CASE("names mean in a parallel loop what they mean outside") {
  const LoopCase rows[] = {
      {"float s = 0; for (auto i : prange(100)) s += decltype(s)(a[i]); return s;"},
      {"long s = 0; for (long i = 0; i < n; ++i) { decltype(s) twice = a[i]; twice *= 2; s += "
       "twice; } return s;",
       "", proven},
      {"return sum<double>(a, n) + sum<int>(a, 9);",
       "#define AS(x) (decltype(x))\n"
       "template <class T> T sum(long* a, long n) { T s = 0; for (auto i : prange(n)) s += [&] { "
       "return AS(s) a[i]; }(); return s; }"},
      {"long* const& p = a; for (auto i : prange(n)) p[i] = std::is_reference_v<decltype(p)>; "
       "return 0;"},
      {"long* const p = a; for (auto i : prange(n)) p[i] = which(p); return 0;",
       "long which(long*&) { return 1; } long which(long* const&) { return 2; }"},
      {"for (auto i : prange(n)) a[i] = sizeof __func__ + __FUNCTION__[0] + "
       "__builtin_FUNCTION()[0]; return 0;"},
      {"for (auto i : prange(n)) a[i] = sizeof __func__ + __func__[0]; return 0;"},
      {"for (auto i : prange(n)) { __attribute__((cleanup(clear))) long* p = a + i; } return 0;",
       "void clear(long** p) { **p = 0; }"},
      {"for (long long i = 0; i < n; ++i) a[i] = std::is_same_v<decltype(i), long long>; return 0;",
       "", proven},
  };
  check_against_reference(rows);
}

TEST_CASE("a GPU loop is refused what has another value there") {
  constexpr const char* helpers = R"(
    long g; constexpr long table[2] = {1, 2};
    long& held() { static long x; return x; }
    long initial() { return __func__[0]; })";
  const std::pair<const char*, const char*> rows[] = {
      {"for (auto i : prange(n)) a[i] = sizeof __func__;", "'__func__'"},
      {"for (auto i : prange(n)) a[i] = initial();", "'__func__'"},
      {"const int k = sizeof __FUNCTION__; for (auto i : prange(n)) a[i] = k;", "'__FUNCTION__'"},
      {"long* p = &g; for (auto i : prange(n)) a[i] = p == &g;", "mutable global 'g'"},
      {"long* p = &held(); for (auto i : prange(n)) a[i] = p == &held();", "mutable global 'x'"},
      {"static long* s; s = a; long*& r = s; for (auto i : prange(n)) r[i] = 1;",
       "mutable global 's'"},
      {"const long* p = table; for (auto i : prange(n)) a[i] = p == table;", "variable 'table'"},
  };
  std::vector<long> a(4);
  for (const auto& row : rows) {
    const std::string source =
        fmt::format("{}\nvoid f(long* a, long n) {{ {} }}", helpers, row.first);
    CAPTURE(source);
    const std::string refusal = message_of<CompileError>([&] {
      Kernel(Target::cuda, source, {{"entry", "f"}, {"arch", "sm_90"}})
          .inspect(Listing::ptx, a, 4L);
    });
    CHECK_HAS(refusal, "on the GPU cannot use");
    CHECK_HAS(refusal, row.second);
  }
}

TEST_CASE("whatever sets a pointer is seen") {
  constexpr const char* helpers = R"(
    void aim(long*& p, long* at) { p = at; }
    struct Aimer { virtual void aim(long*&, long*) {} };
    struct Real : Aimer { void aim(long*& p, long* at) override { p = at; } };
    struct Plain { long* p; void aim(long* at) { p = at; } };
    struct OnExit { long*& p; long* at; ~OnExit() { p = at; } };
    struct Wraps { OnExit inner; };
    long *target, **aimed; void at_cleanup(long*** p) { **p = target; }
    struct Base { Base(long*& p, long* at) { p = at; } }; struct Heir : Base { using Base::Base; };
    struct Ref { long*& p; };
    struct Maker { Maker(long*& p, long* at) { p = at; } static void nothing() {} };)";
  std::vector<std::string> bodies;
  for (const char* setter : {
           "auto f = aim; f(p, b + 1);",
           "void (*table[])(long*&, long*) = {aim}; table[n & 0](p, b + 1);",
           "(+[](long*& p, long* at) { p = at; })(p, b + 1);",
           "void (*f)(long*&, long*) = [](auto& p, auto at) { p = at; }; f(p, b + 1);",
           "Real real; Aimer& any = real; any.aim(p, b + 1);",
           "Plain o{a}; auto m = &Plain::aim; (o.*m)(b + 1); p = o.p;",
           "{ OnExit e{p, b + 1}; }",
           "OnExit{p, b + 1};",
           "{ Wraps w{{p, b + 1}}; }",
           "delete new OnExit{p, b + 1};",
           "target = b + 1; { __attribute__((cleanup(at_cleanup))) long** q = &p; }",
           "new (&p) long*(b + 1);",
           "auto bits = uintptr_t(b + 1); memcpy(&p, &bits, 8);",
           "long* q = b + 1; int k = 8; while (k--) ((char*)&p)[k] = ((char*)&q)[k];",
           "union { long* p; uintptr_t bits; } u{a}; u.bits = uintptr_t(b + 1); p = u.p;",
           "if (n) p = __builtin_bit_cast(long*, uintptr_t(b + 1));",
           "*(long**)uintptr_t(&p) = b + 1;",
           "void* any = &p; *static_cast<long**>(any) = b + 1;",
           "Heir h(p, b + 1);",
           "auto [r] = Ref{p}; r = b + 1;",
           "if (n) p = ({ long* q = b; q + 1; });",
           "Maker(p, b + 1).nothing();",
           "__atomic_store_n(&p, b + 1, __ATOMIC_RELAXED);",
           "asm(\"mov %1, %0\" : \"=r\"(p) : \"r\"(b + 1));",
       }) {
    bodies.push_back(fmt::format(
        "long* p = a; {} for (long i = 0; i < n - 1; ++i) p[i] = b[i] + 2; return 0;", setter));
  }
  std::vector<LoopCase> rows;
  rows.reserve(bodies.size());
  for (const std::string& body : bodies) rows.push_back({body.c_str(), helpers});
  rows.push_back(
      {"Buffer s; for (long i = 0; i < 63; ++i) s.next[i] = s.cells[i] + 2; return s.cells[63];",
       "struct Buffer { long cells[64] = {}; long* next; Buffer() : next(cells + 1) {} };"});
  rows.push_back(
      {"void* any = b + 1; for (long i = 0; i < n - 1; ++i) b[i] = *static_cast<long*>(any) + 1; "
       "return 0;"});
  rows.push_back({"step(a, b, n); return early[99999];",
                  "void step(long* to, long* from, long n) { for (long i = 0; i < n; ++i) to[i] = "
                  "from[i] + 1; }\n"
                  "long early[100000]; bool done = (step(early + 1, early, 99999), true);"});
  rows.push_back(
      {"shift<0>(a, n); for (long r = 0; r < 1; r += a[0]) shift<1>(b, n); for (auto r : "
       "prange(1)) shift<2>(b, n); return 0;",
       "template <int By> void shift(long* x, long n) { for (long i = By; i < n; ++i) x[i] = x[i - "
       "By] + 1; }"});
  check_against_reference(rows);
}

TEST_CASE("what a loop does besides its statements is seen") {
  constexpr const char* mix =
      "long h; void mix(long x) { h = (h * 5 + x) % 1000003; }\n"
      "void mix_at(long* p) { mix(*p); }";
  const LoopCase rows[] = {
      {"for (long i = 0; i < n; ++i) { __attribute__((cleanup(mix_at))) long t = i; a[i] = t; } "
       "return h;",
       mix, "cleanup function"},
      {"for (long i = 0; i < n; ++i) { char t[(mix(i), 1 + (h & 1))]; a[i] = 0; } return h;", mix,
       "'h' is written"},
      {"for (long i = n - 1; i >= 0; --i) a[i] = first(b[i]); return 0;",
       "long first(long x) { static const long seen = x; return seen; }",
       "from the first iteration"},
      {"scale = 5; for (long i = 0; i < n; ++i) a[i] = get(); return 0;",
       "thread_local long scale = 1; long get() { return scale; }", "is thread_local"},
      {"scale = 5; for (auto i : prange(n)) a[i] = scale * i; return 0;",
       "thread_local long scale = 1;", "is thread_local"},
      {"scale = 5; auto g = get; for (auto i : prange(n)) a[i] = g(); return 0;",
       "thread_local long scale = 1; long get() { return scale; }", "which is thread_local"},
      {"for (long i = 0; i < n; ++i) a[i] = one; return 0;", "thread_local const long one = 1;",
       proven},
      {"long t = 0; for (long i = 0; i < n; ++i) __builtin_add_overflow(t, i, &t); return t;", "",
       "'t' is written"},
      {"for (long i = 0; i < n - 1; ++i) __sync_fetch_and_add(&a[i + 1], a[i]); return 0;", "",
       "effects are unknown"},
      {"for (long i = 0; i < n; ++i) __builtin_add_overflow(b[i], i, &a[i]); return 0;", "",
       proven},
      {"for (long i = 0; i < n; ++i) a[i] = ({ const long t = b[i]; t * t; }); return 0;", "",
       proven},
  };
  check_against_reference(rows);
}

TEST_CASE("two values are taken for one only if they are") {
  const LoopCase rows[] = {
      {"long x = 1, y = 0; auto to = reader(x), from = reader(y); for (long i = 0; i < n - 1; ++i) "
       "a[i + to()] = a[i + from()] + 2; return 0;",
       "auto reader(long& k) { return [&k] { return k; }; }"},
      {"long k = 1; auto now = [&] { return k; }; auto run = [&, k] { for (long i = 0; i < n - 1; "
       "++i) a[i + k] = a[i + now()] + 2; }; k = 0; run(); return 0;"},
      {"Both d; d.Left::k = 1; for (long i = 0; i < n - 1; ++i) a[i + d.Left::k] = a[i + "
       "d.Right::k] + 2; return 0;",
       "struct Base { long k = 0; }; struct Left : Base {}; struct Right : Base {}; struct Both : "
       "Left, Right {};"},
      {"short k = 1; for (long i = 0; i < n - 1; ++i) a[i + ((char*)&k)[0]] = a[i + "
       "((char*)&k)[1]] + 2; return 0;"},
      {"int k = -1; for (long i = 0; i < n - 1; ++i) a[i + (k < 1)] = a[i + (k < 1u)] + 2; return "
       "0;"},
      {"int k = 257; for (long i = 0; i < n - 257; ++i) a[i + cut<short>(k)] = a[i + cut<char>(k)] "
       "+ 2; return 0;",
       "template <class T> T cut(int k) { return k; }"},
      {"for (long i = 0; i < n - 9; ++i) { long& x = a[i + find(i)]; x = x * 3 + i; } return 0;",
       "long find(long i) { for (long j = 0; j < 9; ++j) if ((i + j) % 4 == 0) return j; "
       "__builtin_unreachable(); }"},
      {"auto x = (Narrow*)a; auto y = (Wide*)a; for (long i = 1; i < n; ++i) x[i].second = y[i - "
       "1].all % 7 + 1; return 0;",
       "struct __attribute__((may_alias)) Narrow { char first[4]; int second; }; struct "
       "__attribute__((may_alias)) Wide { long all; };"},
      {"long w = 400; auto at = [&](long i, long j) { return i * w + j; }; for (long i = 0; i < n "
       "/ w; ++i) for (long j = 0; j < w; ++j) a[at(i, j)] += j; return 0;",
       "", "one index space"},
      {"each(n, [=](long i) { a[i] = b[i] * 2; }); return 0;",
       "template <class F> void each(long n, F f) { for (long i = 0; i < n; ++i) f(i); }", proven},
  };
  check_against_reference(rows);
}

TEST_CASE("a loop makes as many trips as it would in order") {
  const LoopCase rows[] = {
      {"long s = 0; for (unsigned i = 7; i < 4100000000u; i += 900000000u) s += i; return s;", "",
       proven},
      {"long s = 0; for (unsigned i = 1000000000u; i > 200000000u; i -= 750000000u) s += i; return "
       "s;"},
      {"long s = 0; for (int i = 0; i < 2000000000; i += 1500000000L) s += i; return s;"},
      {"unsigned by = n > 0 ? -3 : 1; for (unsigned i = n - 1; i < unsigned(n); i += by) a[i] = "
       "-b[i]; return 0;"},
      {"size_t by = n > 0 ? -1 : 1; for (size_t i = n - 1; i < size_t(n); i += by) a[i] = -b[i]; "
       "return 0;"},
      {"int by = n > 0 ? -1 : 1; for (int i = n - 1; i < size_t(n); i += by) a[i] = -b[i]; return "
       "0;"},
      {"unsigned by = n > 0 ? -1 : 1; for (long i = 0; i < n - 3; ++i) for (unsigned j = 2; j < 3; "
       "j += by) a[i + j] += a[i + j] % 5 + 1; return 0;"},
      {"long by = n > 0 ? -1 : 1; for (long i = 0; i < n - 3; ++i) for (long j = 2; j < 3; j += "
       "by) { if (j < 0) break; a[i + j] += a[i + j] % 5 + 1; } return 0;"},
      {"struct { unsigned end : 5; } s{9}; long sum = 0; for (int i = -3; i < s.end; ++i) sum += "
       "1; return sum;",
       "", proven},
      {"long* by = n > 0 ? nullptr : b; for (long i = 0; i < -n; i += *by) a[i] = 1; return 0;"},
      {"long* end = a + 50; *end = n; for (long i = 0; i < *end; ++i) a[i] = 3; return 0;", "",
       "serial"},
      {"long* by = a + 50; *by = 1; for (long i = 0; i < n; i += *by) a[i] = 7; return 0;", "",
       "serial"},
      {"long* start = a + 20; *start = 0; for (long i = 0; i < 100; ++i) for (long j = *start; j < "
       "64; ++j) a[i * 64 + j] = 9; return 0;"},
      {"long* end = a + 20; *end = 64; for (long i = 0; i < 100; ++i) for (auto j : prange(*end)) "
       "a[i * 64 + (j & 63)] = 9; return 0;"},
      {"long s = 0; for (unsigned char i : prange(1000)) s += b[i]; return s;"},
  };
  check_against_reference(rows);
}

TEST_CASE("a loop that can never end says so") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        "long f(unsigned by) { long s = 0;\n for (unsigned i = 0; i < 9; i += by) "
                        "++s; return s; }");
    if (target != Target::cpu) CHECK_FAILS(KernelError, kernel(0), ":2: the loop never ends");
    CHECK(kernel(2).value<long>() == 5);
  });
}

TEST_CASE("a reduction differs from the serial result only by rounding") {
  constexpr const char* sample =
      "double at(long i, long n) { return i == n - 9 ? NAN : i % 1000; }";
  const LoopCase rows[] = {
      {"double m = 1e9; for (long i = 0; i < n; ++i) m = std::min(at(i, n), m); return m;", sample,
       "a NaN would"},
      {"double m = -1; for (auto i : prange(n)) m = std::max(-at(i, n), m); return m;", sample,
       "a NaN would"},
      {"double m = 1e9; for (long i = 0; i < n; ++i) m = std::min({at(i, n), m, 999.0}); return m;",
       sample},
      {"double m = 1e9; for (long i = 0; i < n; ++i) m = std::min(m, at(i, n) + 1); return m;",
       sample, proven},
      {"double m = NAN; for (long i = 0; i < n; ++i) { m = std::min(m, at(i, n)); if (i == 5) m = "
       "fmin(m, 7.0); } return m;",
       sample},
      {"float m = 2.5; for (long i = 0; i < n; ++i) if (i == 9) m = std::max<int>(m, 1); return 2 "
       "* m;"},
      {"long h[4] = {1, 2, 3, 4}; for (long i = 0; i < n; ++i) { long k = i; h[next(k)] = "
       "h[next(k)] + 1; } return h[0] + 7 * h[3];",
       "long next(long& k) { return k++ & 3; }", "serial"},
      {"long h[4] = {}; for (long i = 0; i < n; ++i) h[bin(i)] = h[bin(i)] + 1; return h[0] + 7 * "
       "h[3];",
       "long bin(long x) { long k = 0; while (x > 3) x /= 3, ++k; return k & 3; }", proven},
      {"Vec s{}; for (auto i : prange(n)) s += Vec{{i}, {1}}; return s.r + s.g;",
       "struct Vec { union { long x, r; }; union { long y, g; }; Vec& operator+=(const Vec& o) { x "
       "+= o.x; y += o.y; return *this; } };"},
      {"Tally t{}; t.add(a, n); return t.sum;",
       "struct Tally { union { long sum, total; }; void add(long* a, long n) { for (long i = 0; i "
       "< n; ++i) sum += a[i]; } };",
       proven},
      {"Vec s{}; for (long i = 0; i < n; ++i) { s.x += i; s.r ^= 5; } return s.x;",
       "struct Vec { union { long x, r; }; };", "updated another way"},
  };
  check_against_reference(rows);
}

TEST_CASE("the rest of a reduced struct stays where it is") {
  const LoopCase rows[] = {
      {"Tally t{}; long* slots = t.slot; for (auto i : prange(8)) { slots[i] = 3 * i; t.sum += "
       "t.slot[i]; } return t.sum;",
       "struct Tally { long sum; long slot[8]; };", "address of a variable that it reduces"},
      {"static Tally t; long* slots = t.slot; for (auto i : prange(8)) { slots[i] = i; t.sum += "
       "t.slot[i]; } return t.sum;",
       "struct Tally { long sum; long slot[8]; };", "address of a variable that it reduces"},
      {"Tally t{}; for (auto i : prange(8)) { Alias x{t.slot[i]}; x.to = i; t.sum += 2; } return "
       "t.sum * t.slot[7];",
       "struct Tally { long sum; long slot[8]; }; struct Alias { long& to; };",
       "address of a variable that it reduces"},
      {"Tally t{}; for (auto i : prange(8)) { Marker m{t.slot + i}; ++t.sum; } return t.sum * "
       "t.slot[2];",
       "struct Tally { long sum; long slot[8]; };struct Marker { long* at; ~Marker() { *at = 9; } "
       "};",
       "address of a variable that it reduces"},
      {"Tally t{}; long* third = t.slot + 3; for (auto i : prange(n)) t.sum += t.slot + i % 8 == "
       "third; return t.sum;",
       "struct Tally { long sum; long slot[8]; };", "address of a variable that it reduces"},
      {"long s = 0; const long* p = &s; for (auto i : prange(n)) { s += 1; a[i] = p == &s; } "
       "return s;",
       "", "address of a variable that it reduces"},
      {"Owner o; o.run(); return o.t.sum * o.t.slot[5];",
       "struct Tally { long sum; long slot[8]; };struct Marker { long* at; ~Marker() { *at = 9; } "
       "}; struct Owner { Tally t{}; void run() { for (auto i : prange(8)) { Marker m{t.slot + i}; "
       "t.sum += i; } } };",
       "address of a variable that it reduces"},
      {"return total<true>() + total<false>();",
       "struct Tally { long sum; long slot[8]; };struct Marker { long* at; ~Marker() { *at = 9; } "
       "}; template <bool Marks> long total() { Tally t{}; for (auto i : prange(8)) { if constexpr "
       "(Marks) Marker{t.slot + i}; t.sum += i; } return t.sum + t.slot[1]; }"},
      {"Tally t{}; for (auto i : prange(n)) { Marker m{a + i}; t.sum += b[i]; } return t.sum;",
       "struct Tally { long sum; long slot[8]; };struct Marker { long* at; ~Marker() { *at = 9; } "
       "};",
       "reduction of t.sum"},
      {"Tally t{}; grow(t.sum, a, b, n); return t.sum;",
       "struct Tally { long sum; long slot[8]; };struct Marker { long* at; ~Marker() { *at = 9; } "
       "}; void grow(long& top, long* a, long* b, long n) { for (auto i : prange(n)) { Marker m{a "
       "+ i}; top = std::max(top, b[i]); } }",
       "reduction of top"},
  };
  check_against_reference(rows);
}

TEST_CASE("a loop that a lambda could not hold runs in order") {
  const LoopCase rows[] = {
      {"for (auto i : prange(n)) a[i] = initial(); return 0;",
       "long initial(const char* caller = __builtin_FUNCTION()) { return *caller; }",
       "its own place"},
      {"for (long i = 0; i < n; ++i) a[i] = initial(); return 0;",
       "long first(const char* s = __builtin_FUNCTION()) { return *s; } long initial() { return "
       "first(); }",
       proven},
      {"union { long whole; char bytes[8]; }; whole = 7; for (auto i : prange(n)) a[i] *= whole; "
       "return 0;",
       "", "anonymous union"},
      {"long x = 5, y = 0; count(n, x, y); return x * y;",
       "void count(long n, auto&... total) { for (auto i : prange(n)) (++total, ...); }",
       "the pack 'total'"},
      {"mix(a, n, b, a); return 0;",
       "void mix(long* to, long n, auto... from) { for (long i = 1; i < n; ++i) to[i] = (from[i - "
       "1] ^ ...); }",
       "serial"},
  };
  check_against_reference(rows);
}

TEST_CASE("a conversion that changes a value changes its symbol") {
  const LoopCase rows[] = {
      {"long k = (1L << 32) + 1; for (long i = 0; i < n - 9; ++i) a[i + k % 3 + 3] = a[i + "
       "long(int(k)) % 3 + 3] + 2; return 0;",
       "", "serial"},
      {"int k = -2; for (long i = 4; i < n - 9; ++i) a[i + long(unsigned(k)) % 5] = a[i + long(k) "
       "% 5] + 2; return 0;",
       "", "serial"},
      {"unsigned k = -1; for (long i = 0; i < n - 9; ++i) a[i + (long(k) + 1) % 5] = a[i + long(k "
       "+ 1) % 5] + 2; return 0;",
       "", "serial"},
      {"long k = 1L << 32; for (long i = 0; i < n - 9; ++i) a[i + std::min(k, 1L)] = a[i + "
       "std::min<long>(int(k), 1L)] + 2; return 0;",
       "", "serial"},
      {"int k = 12; for (long i = 0; i < n - 9; ++i) a[i + k % 5L] = a[i + long(k) % 5] + 2; "
       "return 0;",
       "", proven},
      {"long s = 0; for (int i : prange(INT32_MAX - 50L, INT32_MAX + 99L)) s += i; return s;"},
      {"double top = -1e200; for (long i = 0; i < n; ++i) top = fmaxf(top, -1e100 * (a[i] + 1)); "
       "return top < -1e250;",
       "", "narrower type"},
      {"return least<float>(a, n) + least<double>(a, n);",
       "template <class T> T least(long* a, long n) { T m = 1e9; for (auto i : prange(n)) m = "
       "fminf(m, a[i] + 3); return m; }"},
      {"long low = 1L << 40; for (auto i : prange(n)) low = std::max<int>(low, a[i]); return low;",
       "", "narrower type"},
  };
  check_against_reference(rows);
}

TEST_CASE("an inner loop keeps to its range") {
  const LoopCase rows[] = {
      {"size_t w = n / 500; for (size_t r = 0; r < 500; ++r) for (size_t c = 1; c <= w; ++c) { if "
       "(b[c] > 70) break; a[r * w + c - 1] = r; } return 0;",
       "", proven},
      {"long w = n / 500, by = b[3]; for (long r = 0; r < 500; ++r) for (long c = 0; c < w; c += "
       "by) { if (b[c] > 70) break; a[r * w + c] = r; } return 0;",
       "", "in order if by <= 0"},
      {"long by = -b[1]; for (long r = 2; r < n / 2; ++r) for (long c = 0; c < 2; c += by) { if (c "
       "< -3) break; a[2 * r + c] = a[2 * r + c] * 3 % 11 + r; } return 0;",
       "", "in order if by <= 0"},
      {"unsigned w = n / 500; for (unsigned r = 0; r < 500; ++r) for (unsigned c = 0; c < w; c += "
       "4) { if (c) a[r * w + c] = b[c]; } return 0;",
       "", proven},
      {"for (unsigned t = 0; t < n / 9; ++t) for (unsigned c = 9 * t; c < 9 * t + 9; c += 3) a[c] "
       "= -b[c]; return 0;",
       "", proven},
      {"size_t w = n / 500; for (size_t r = 0; r < 500; ++r) for (size_t c = w; c > 0; c -= 4) a[r "
       "* w + c - 1] = r; return 0;",
       "", proven},
      {"for (unsigned r = 1; r < n / 4; ++r) for (unsigned c = 3; c > 0; c -= 2) { if (c == -5u) "
       "break; a[4 * r + c] = a[4 * r + c] * 3 % 11 + r; } return 0;"},
  };
  check_against_reference(rows);
}

TEST_CASE("what only looks dangerous is still proven") {
  const LoopCase rows[] = {
      {"for (long i = 0; i < n; ++i) { Box box{}; box.get() = b[i] + 1; a[i] = box.get(); } return "
       "0;",
       "struct Box { long v; const long& get() const { return v; } long& get() { return "
       "const_cast<long&>(static_cast<const Box*>(this)->get()); } };",
       proven},
      {"Span s; memset(&s, 0, sizeof s); s.at = a; for (long i = 0; i < n; ++i) s.at[i] = b[i] + "
       "s.size; return 0;",
       "struct Span { long* at; long size; };", proven},
      {"Boxed k(4); for (long i = 0; i < n; ++i) a[i] = k.x; return 0;",
       "struct Boxed { long x; template <class T> Boxed(T&&) : x(sizeof(T)) {} };", proven},
      {"Pair both[2] = {{1}, {2}}; fill(a, n, both[0]); return 0;",
       "struct Pair { long v; }; long nth(const Pair* p, long k) { return k ? nth(p + 1, k - 1) : "
       "p->v; } void fill(long* a, long n, const Pair& p) { for (auto i : prange(n)) a[i] = "
       "nth(&p, i & 1); }"},
  };
  check_against_reference(rows);
}

TEST_CASE("a GPU loop may copy a referent that it only reads") {
  constexpr const char* helpers = R"(
    struct Rate { long by; long power(long e) const { return e > 0 ? by * power(e - 1) : 1; } };
    struct Model { long other; Rate rate; };
    struct Boxed { long x; template <class T> Boxed(T&&) : x(sizeof(T)) {} };
    void fill(ndarray<long> a, const Rate& r) { for (auto i : prange(4)) a[i] = r.power(i); })";
  for (const char* body : {"fill(a, {2});", "Model m{0, {2}}; fill(a, m.rate);",
                           "Boxed k(1L); for (long i = 0; i < 4; ++i) a[i] = k.x >> (3 - i);"}) {
    CAPTURE(body);
    on_every_target([&](Target target) {
      std::vector<long> a(4);
      Kernel(target, fmt::format("{}\n[[jit]] void f(ndarray<long> a) {{ {} }}", helpers, body))(a);
      CHECK(a == std::vector<long>{1, 2, 4, 8});
    });
  }
}

TEST_CASE("a prange may not write an outer variable through a reference member") {
  for (const char* body : {"Sink sink{total}; for (auto i : prange(9)) sink.take(i);",
                           "for (auto i : prange(9)) Sink{total}.take(i);",
                           "Sink sink{total}; for (auto i : prange(9)) sink.into = i;",
                           "Sink sink{a[0]}; for (auto i : prange(9)) sink.take(i);"}) {
    CAPTURE(body);
    const std::string source = fmt::format(
        "struct Sink {{ long& into; void take(long x) {{ into += x; }} }};\n"
        "[[jit]] long f(ndarray<long> a) {{ long total = 0; {} return total; }}",
        body);
    CHECK_FAILS(CompileError, Kernel(Target::cpu, source).compile(iota<long>(1)), "prange loop",
                "atomicAdd");
  }
}

TEST_CASE("an element may be updated by a prange's only iteration") {
  const LoopCase rows[] = {
      {"for (auto once : prange(1)) { long s = 0; for (long k = 0; k < 99; ++k) { const long x = "
       "a[k]; a[k] = s; s += x; } } return 0;"},
      {"for (auto i : prange(5, 8, 3)) a[0] += i; return 0;"},
      {"for (auto i : prange(n)) { b[i] = 1; if (i == n - 1) a[0] += 4; } return 0;"},
  };
  check_against_reference(rows);
  on_cuda([] {
    CHECK_NOTHROW(Kernel(cuda, "void f(ndarray<long> a) { for (auto i : prange(1)) a[0] += 1; }")
                      .compile(iota<long>(1)));
  });
}

TEST_CASE("a negative axis counts from the last in the proof too") {
  const Function rows = jit(R"(void f(ndarray<const long, 2> m, ndarray<long> out) {
    for (long i = 0; i < m.shape(0); ++i)
      for (long j = 0; j < m[i].shape(-1); ++j) out[i * m.shape(0) + j] += m(i, j); })",
                            {{"target", "parallel"}});
  const Array m = Array::empty(DType::int64, {2, 2});
  CHECK_HAS(rows.inspect(Listing::loops, {m, iota<long>(4)}), ":2:5: serial");
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
