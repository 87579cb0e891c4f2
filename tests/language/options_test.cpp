// Options and decorators: each takes effect, or is refused with the reason.
#include <climits>
#include <cmath>
#include <set>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("options");

constexpr const char* increment =
    "void f(ndarray<double> a) { for (auto i : prange(a.size())) a[i] += 1; }";

std::string refusal(const Options& options, std::string_view source = increment) {
  return message_of<OptionError>([&] { jit(source, options); });
}

TEST_CASE("target_backend is refused at once, with the right spelling") {
  const std::string expected =
      "Unrecognized options: {'target_backend'}. Did you mean target=\"cuda\"?\n"
      "Numba 0.54 to 0.59 accepted target_backend but still ran on the CPU; dropping the option "
      "runs on the CPU too.\n"
      "Known options are: arch, axis, border, boundscheck, cache, cval, debug, defines, device, "
      "entry, error_model, fastmath, fma, forceinline, identity, include_dirs, inline, lineinfo, "
      "max_registers, neighborhood, nogil, nopython, opt, parallel, racecheck, reorder, "
      "specialize, system_headers, target, threads";
  CHECK(refusal({{"target_backend", "cuda"}}) == expected);
  CHECK(refusal({}, "[[jit(target_backend='cuda')]] void f() { not even C++ }") == expected);
}

TEST_CASE("unknown names are reported together, with suggestions") {
  CHECK_HAS(refusal({{"paralel", true}, {"zebra", 1}}, "[[jit(fastmat=true)]] void f() {}"),
            "{'fastmat', 'paralel', 'zebra'}", "Did you mean fastmath=true, parallel=true?");
  CHECK_HAS(refusal({{"cdua.opt", 1}}), "{'cdua.opt'}", "cuda.opt=1");
  CHECK_HAS(refusal({{"target", "gpu"}}), "Did you mean target=\"cuda\"?");
  CHECK_HAS(refusal({{"target", "paralel"}}), "Did you mean target=\"parallel\"?");
  CHECK_HAS(refusal({{"fastmath", {"nnan", "reasoc"}}}), "\"reassoc\"");
}

TEST_CASE("Numba's other options are refused with a reason") {
  for (const char* name : {"forceobj", "looplift", "no_rewrites", "_nrt", "_dbg_optnone"}) {
    CHECK_HAS(refusal({{name, true}}), fmt::format("Numba's {} means nothing here: ", name));
  }
  CHECK_HAS(refusal({{"nopython", false}}), "no Python object mode");
  CHECK_HAS(refusal({{"nogil", false}}), "GIL");
}

TEST_CASE("every option, on every target, is accepted or refused") {
  struct Row {
    Option option;
    std::string_view accepted_on;
    const char* otherwise = "cannot take effect on target";
  };
  constexpr std::string_view all = "cpu parallel cuda";
  const Row rows[] = {
      {{"target", "cpu"}, all},
      {{"parallel", true}, all},
      {{"entry", "f"}, all},
      {{"cache", false}, all},
      {{"opt", 1}, all},
      {{"fastmath", true}, all},
      {{"fastmath", {"nnan"}}, "cpu parallel", "true or false only"},
      {{"fma", false}, all},
      {{"reorder", false}, all},
      {{"error_model", "numpy"}, all},
      {{"error_model", "python"}, "cpu parallel"},
      {{"inline", "never"}, all},
      {{"forceinline", true}, all},
      {{"defines", {"A=1", "B"}}, all},
      {{"include_dirs", {"."}}, all},
      {{"specialize", {"n"}}, all},
      {{"threads", 3}, "parallel"},
      {{"device", 0}, "cuda"},
      {{"arch", "sm_90"}, "cuda"},
      {{"max_registers", 64}, "cuda"},
      {{"nopython", true}, all},
      {{"nogil", true}, all},
      {{"boundscheck", false}, all},
      {{"boundscheck", true}, all},
      {{"racecheck", true}, "cpu parallel"},
      {{"system_headers", true}, "cpu parallel"},
      {{"debug", true}, all},
      {{"lineinfo", true}, all},
      {{"identity", 0}, "", "[[reduce]]"},
      {{"axis", 0}, "", "[[reduce]]"},
      {{"border", "wrap"}, "", "[[stencil]]"},
      {{"cval", 1.5}, "", "[[stencil]]"},
      {{"neighborhood", "[[-2,2],[0,1]]"}, "", "[[stencil]]"},
  };
  std::set<std::string> covered;
  for (const Row& row : rows) {
    covered.insert(row.option.name);
    for (const Target target : {Target::cpu, Target::parallel, Target::cuda}) {
      CAPTURE(row.option.name);
      CAPTURE(target);
      CHECK_HAS(refusal({row.option, {"target", target}}, "void f(int n) {}"),
                has(row.accepted_on, name(target)) ? "(no error)" : row.otherwise);
    }
  }
  for (const OptionInfo& option : known_options())
    CHECK_MESSAGE(covered.contains(option.name), option.name);
}

TEST_CASE("bad values name what would do") {
  CHECK_HAS(refusal({{"opt", 4}}), "'opt' cannot be 4", "0 to 3");
  CHECK_HAS(refusal({{"opt", 1.5}}), "cannot be 1.5");
  CHECK_HAS(refusal({{"cache", "maybe"}}), "true, false");
  CHECK_HAS(refusal({{"parallel.threads", 0}}), "1 to 1024");
  CHECK_HAS(refusal({{"cuda.arch", "90"}}), "sm_90");
  CHECK_HAS(refusal({{"defines", {"1A=2"}}}), "NAME=VALUE");
  CHECK_HAS(refusal({{"forceinline", true}, {"inline", "never"}}), "contradict");
}

TEST_CASE("a scoped option is always validated, and applies on its target only") {
  CHECK_HAS(refusal({{"cuda.max_registers", 1}}), "16 to 255");
  CHECK_HAS(refusal({{"cpu.threads", 2}}), "cannot take effect");
  CHECK_HAS(refusal({{"cuda.entry", "f"}}), "cannot be scoped");
  constexpr const char* source =
      R"([[jit(defines=["K=1"], parallel.defines=["K=2"], cuda.max_registers=64)]]
    int f() { int k = 0; for (auto i : prange(1)) k += K; return k; })";
  on_every_target([&](Target target) {
    CHECK(Kernel(target, source)().value<int>() == (target == Target::parallel ? 2 : 1));
  });
}

TEST_CASE("the caller's options override the decorator's") {
  CHECK(jit(increment).target() == Target::cpu);
  CHECK(jit(increment, {{"target", "CUDA"}}).target() == Target::cuda);
  CHECK(jit("[[jit(parallel=True)]] void f() {}").target() == Target::parallel);
  CHECK(jit("[[jit(parallel=true)]] void f() {}", {{"target", "cpu"}}).target() == Target::cpu);
  CHECK(jit("template <class T> [[jit(target=\"cuda\")]] void f(T) {}").target() == Target::cuda);
  CHECK_HAS(refusal({}, "[[jit(parallel=true, target=\"cuda\")]] void f() {}"), "contradict");
}

TEST_CASE("a macro may stand for a decorator") {
  const Module module = load(
      "#define KERNEL(name) [[jit(opt=1, \\\n  target=\"parallel\")]] int name()\n"
      "KERNEL(f) { return 1; }\nKERNEL(g) { return 2; }");
  const Function g = module.function("g");
  CHECK(g.target() == Target::parallel);
  CHECK(g().value<int>() == 2);
  CHECK(g.warnings().size() == 1);  // It has no parallel loop, and no unknown attribute.
  const Function twice = jit("#define EACH [[vectorize]]\nEACH int f(int x) { return 2 * x; }");
  CHECK(twice(std::vector{1, 2, 3}).array().size() == 3);
}

TEST_CASE("a decorator that would be ignored is an error") {
  CHECK_HAS(refusal({}, "@jit(target='cuda')\nvoid f() {}"), "<source>:1:1",
            "[[jit(target=\"cuda\")]]");
  CHECK_HAS(refusal({}, "[[njit]] void f() {}"), "unknown decorator 'njit'");
  CHECK_HAS(refusal({}, "[[jit(\"void()\")]] void f() {}"), "name=value");
  CHECK_HAS(refusal({}, "[[jit(opt=1, opt=2)]] void f() {}"), "given twice");
  CHECK_HAS(refusal({}, "void f() { [[jit]] for (;;) {} }"), "before a free function");
  CHECK_HAS(refusal({}, "[[vectorise]] int f(int x) { return x; }"), "Did you mean [[vectorize(");
  CHECK_FAILS(CompileError, jit("[[nodiscard, jit(target=\"cuda\")]] int f() { return 1; }")(),
              "alone in its [[...]]");
  CHECK_FAILS(CompileError, jit("[[nodiscard, vectorize]] int f(int x) { return x; }")(1),
              "alone in its [[...]]");
  CHECK_FAILS(CompileError, jit("J void f() {}", {{"defines", {"J=[[jit(target=\"cuda\")]]"}}})(),
              "written in the source");
  CHECK_HAS(refusal({}, "#define FORM jit\n[[FORM]] void f() {}"), "unknown decorator 'FORM'");
  CHECK(jit("// [[jit(bad=1)]]\n[[nodiscard]] int f() { return sizeof \"[[jit(x)]]\"; }")()
            .value<int>() == 11);
}

TEST_CASE("fma=false gives unfused bits on every target") {
  constexpr const char* source =
      "void f(ndarray<double> x) { for (auto i : prange(1)) x[3] = x[0] * x[1] + x[2]; }";
  on_every_target([&](Target target) {
    std::vector<double> x{1 + 0x1p-27, 1 - 0x1p-27, -1, 9};
    Kernel(target, source, {{"fma", false}, {"fastmath", true}})(x);
    CHECK(x[3] == 0);
    Kernel(target, source)(x);
    if (target == Target::cuda || __builtin_cpu_supports("fma")) CHECK(x[3] == -0x1p-54);
  });
}

TEST_CASE("a serial sum of products is not fused, as each step would wait longer") {
  const Function dot = jit(R"(double f(ndarray<const double> x) {
    double sum = -1;
    for (int64_t i = 0; i < x.size(); i += 2) sum += x[i] * x[i + 1];
    return sum; })");
  std::vector<double> x(64);
  x[0] = 1 + 0x1p-27;
  x[1] = 1 - 0x1p-27;
  CHECK(dot(x).value<double>() == 0);
}

TEST_CASE("fastmath relaxes arithmetic, and still sees a NaN in the data") {
  on_cpu_targets([](Target target) {
    constexpr const char* cancel = "double f(double a, double b) { return (a + b) - a; }";
    CHECK(Kernel(target, cancel)(1e30, 1.0).value<double>() == 0);
    CHECK(Kernel(target, cancel, {{"fastmath", true}})(1e30, 1.0).value<double>() == 1);
    CHECK(Kernel(target, cancel, {{"fastmath", "reassoc,nsz"}})(1e30, 1.0).value<double>() == 1);
    CHECK(Kernel(target, cancel, {{"fastmath", {"arcp"}}})(1e30, 1.0).value<double>() == 0);
  });
  on_every_target([](Target target) {
    const Kernel count(target,
                       "int f(ndarray<const double> x) { int n = 0; for (auto i : "
                       "prange(x.size())) n += isnan(x[i]) != 0; return n; }",
                       {{"fastmath", true}});
    CHECK(count(std::vector<double>{1, NAN, 3}).value<int>() == 1);
  });
}

TEST_CASE("error_model") {
  constexpr const char* source =
      "void f(ndarray<int> x) {\n for (auto i : prange(1)) {\n x[2] = x[0] / x[1]; x[3] = x[0] % "
      "x[1]; } }";
  on_cpu_targets([&](Target target) {
    const Kernel divide(target, source);
    for (const auto& expected : std::vector<std::vector<int>>{
             {7, 0, 0, 0}, {INT_MIN, -1, INT_MIN, 0}, {7, -1, -7, 0}, {-7, 2, -3, -1}}) {
      std::vector<int> x{expected[0], expected[1], 9, 9};
      divide(x);
      CHECK(x == expected);
    }
    CHECK(Kernel(target, "int f(int d) { return 100 / d; }", {{"specialize", {"d"}}})(0)
              .value<int>() == 0);
    const Options python{{"error_model", "python"}};
    CHECK_FAILS(KernelError, Kernel(target, source, python)(std::vector{7, 0, 0, 0}),
                ":3: division by zero");
    CHECK_FAILS(KernelError, Kernel(target, "double f(double x) { return 1 / x; }", python)(0),
                "division by zero");
    CHECK(Kernel(target, "double f(double x) { return 1 / x; }", python)(4).value<double>() ==
          0.25);
  });
}

TEST_CASE("opt, inline and specialize reach the CPU's code") {
  constexpr const char* probe = R"(bool known(int n) { return __builtin_constant_p(n); }
    [[jit]] int f(int n) { int r = 0; for (auto i : prange(1)) r += known(3) + 2 * known(n); return r; })";
  on_cpu_targets([&](Target target) {
    CHECK(Kernel(target, probe)(5).value<int>() == 1);
    CHECK(Kernel(target, probe, {{"opt", 0}})(5).value<int>() == 0);
    CHECK(Kernel(target, probe, {{"specialize", {"n"}}})(5).value<int>() == 3);
    constexpr const char* frames = R"(long frame() { return (long)__builtin_frame_address(0); }
      [[jit]] bool f() { return frame() == (long)__builtin_frame_address(0); })";
    CHECK(Kernel(target, frames, {{"inline", "always"}, {"opt", 0}})().value<bool>());
    CHECK_FALSE(Kernel(target, frames, {{"inline", "never"}})().value<bool>());
  });
}

TEST_CASE("options reach the GPU's code") {
  constexpr const char* source = R"(float g(float x) { return sinf(x); }
    [[jit]] void f(ndarray<float> a, float k) { for (auto i : prange(a.size())) a[i] = g(a[i]) + k; })";
  on_cuda([&] {
    const auto ptx = [&](const Options& options) {
      return Kernel(Target::cuda, source, options)
          .inspect(Listing::ptx, std::vector<float>(1), 1.5F);
    };
    CHECK_FALSE(has(ptx({}), "sin.approx"));
    CHECK(has(ptx({{"fastmath", true}}), "sin.approx"));
    CHECK_FALSE(has(ptx({}), "call.uni"));
    CHECK(has(ptx({{"inline", "never"}}), "call.uni"));
    CHECK(has(ptx({{"specialize", {"k"}}}), "0f3FC00000"));
    CHECK(has(ptx({{"arch", "sm_80"}}), ".target sm_80"));
    CHECK_FAILS(OptionError, ptx({{"arch", "sm_11"}}), "cannot compile for sm_11", "sm_90");
  });
}

TEST_CASE("specialize compiles once for each value") {
  on_every_target([](Target target) {
    const Kernel scale(target, R"(void f(ndarray<double> a, long n, double k, int left) {
      while (left > 0) { --left; for (auto i : prange(n)) a[i] *= k; } })",
                       {{"specialize", {"n", "k", "left"}}, {"cache", false}});
    std::vector<double> a{1, 2, 3};
    CHECK(scale(a, 2, -0.1, 1).report().cache == Cache::off);
    CHECK(scale(a, 2, -0.1, 1).report().cache == Cache::memory);
    CHECK(scale(a, 3, 2, 2).report().cache == Cache::off);
    CHECK(a == std::vector{1 * -0.1 * -0.1 * 4, 2 * -0.1 * -0.1 * 4, 12.0});
  });
  CHECK_FAILS(OptionError,
              jit("void f(ndarray<int> a, int n) {}", {{"specialize", {"a"}}}).signatures(),
              "names 'a'", "are: n");
}

TEST_CASE("specialize keeps the sign of a NaN") {
  on_every_target([](Target target) {
    const Kernel kernel(
        target,
        "int f(double x) { int s = 0; for (auto i : prange(1)) s += std::signbit(x); return s; }",
        {{"specialize", {"x"}}});
    CHECK(kernel(-std::nan("")).value<int>() == 1);
    CHECK(kernel(std::nan("")).value<int>() == 0);
  });
}

TEST_CASE("threads sets how many threads run") {
  constexpr const char* source = R"(extern "C" long pthread_self(); extern "C" int usleep(unsigned);
    void f(ndarray<long> who) { for (auto i : prange(who.size())) { usleep(20000); who[i] = pthread_self(); } })";
  const auto threads_used = [&](const Options& options) {
    std::vector<long> who(12);
    jit(source, options)(who);
    return std::set(who.begin(), who.end()).size();
  };
  CHECK(threads_used({}) == 1);
  CHECK(threads_used({{"target", "parallel"}, {"threads", 1}}) == 1);
  CHECK(threads_used({{"target", "parallel"}, {"threads", 3}}) == 3);
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
