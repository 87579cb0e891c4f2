// target="auto". No test here asks which of two close targets is faster.
#include <set>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

constexpr const char* light =
    "void f(ndarray<double> a) { for (int64_t i = 0; i < a.size(); ++i) a[i] += 1; }";
constexpr const char* heavy = R"(void f(ndarray<float> a) {
  for (auto i : prange(a.size())) { float x = a[i]; for (int k = 0; k < 2000; ++k) x = sinf(x); a[i] = x; } })";

struct Chooser {
  Function function(std::string_view source, Options options = {}) const {
    options.insert(options.begin(), {{"target", "auto"}, {"threads", 4}});
    return Runtime({.cache_dir = cache.path()}).jit(source, options);
  }
  std::set<std::string> compiled_for() const {
    std::set<std::string> targets;
    for (const CacheEntry& entry : Runtime({.cache_dir = cache.path()}).cache_entries())
      targets.insert(entry.description.substr(entry.description.rfind(' ') + 1));
    return targets;
  }

  Scratch cache;
};

TEST_SUITE("auto_target") {
  TEST_CASE_FIXTURE(Chooser, "a tiny call stays on cpu, and nothing else is compiled") {
    const Function f = function(light);
    CHECK(f.target() == Target::automatic);
    std::vector<double> a(100);
    const Report first = f(a).report();
    CHECK(first.cache == Cache::miss);
    CHECK_HAS(first.reason, "expected to be fastest", "cpu should take", "cuda should take");
    for (int k = 0; k < 999; ++k) f(a);
    CHECK_HAS(f(a).report().reason, "cpu took");
    CHECK(f(a).report().target == Target::cpu);
    CHECK(a == std::vector<double>(100, 1002));
    CHECK(compiled_for() == std::set<std::string>{"cpu"});
    CHECK(jit(light)(a).report().reason.empty());
  }

  TEST_CASE_FIXTURE(Chooser, "the loop's cost counts, before anything has been timed") {
    std::vector<float> a(200, 1);
    CHECK(function(heavy)(a).report().target != Target::cpu);
    CHECK(!compiled_for().contains("cpu"));
  }

  TEST_CASE_FIXTURE(Chooser,
                    "a wrong guess is corrected, no call runs twice, and it is remembered") {
    // It looks light, but waits. No GPU can run it.
    constexpr const char* source = R"(extern "C" int usleep(unsigned);
      void f(ndarray<int> a) { for (auto i : prange(a.size())) { usleep(2000); a[i] += 1; } })";
    std::vector<int> a(16);
    const Function f = function(source);
    CHECK(f(a).report().target == Target::cpu);
    for (int k = 0; k < 11; ++k) f(a);
    const Report settled = f(a).report();
    CHECK(settled.target == Target::parallel);
    CHECK_HAS(settled.reason, "parallel took", "cpu took", "cuda is out, because");
    CHECK(a == std::vector<int>(16, 13));
    CHECK(function(source)(a).report().target == Target::parallel);
    CHECK(function(source, {{"cache", false}})(a).report().target == Target::cpu);
  }

  TEST_CASE_FIXTURE(Chooser, "a function with no parallel loop runs on cpu, with no warning") {
    const Function f = function(
        "void f(ndarray<double> a) { for (int i = 1; i < a.size(); ++i) a[i] += a[i - 1]; }");
    std::vector<double> a(4'000'000, 1);
    const Report report = f(a).report();
    CHECK(report.target == Target::cpu);
    CHECK_HAS(report.reason, "parallel is out, because it has no parallel loop");
    CHECK(a.back() == 4'000'000);
    CHECK(f.warnings().empty());
  }

  TEST_CASE_FIXTURE(Chooser, "every form gives its answer at every size") {
    const Function add = function("[[vectorize]] int f(int a, int b) { return a + b; }");
    const Function total = function("[[reduce]] long f(long a, long b) { return a + b; }");
    const Module module = Runtime({.cache_dir = cache.path()})
                              .load(R"(__constant__ int step;
      __global__ void f(int* a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] += step; })",
                                    {{"target", "auto"}});
    module.set("step", 2);
    for (const int n : {1, 1000, 3'000'000}) {
      std::vector<int> a(n);
      for (int k = 1; k <= 10; ++k) {
        module.function().launch({.n = n}, a, n);
        CHECK(to_vector<int>(add(a, 5).array()) == std::vector<int>(n, (2 * k) + 5));
        CHECK(total(std::vector<long>(n, k)).value<long>() == long{n} * k);
      }
    }
  }

  TEST_CASE_FIXTURE(Chooser, "GPU arrays go to cuda, and heavy work on host arrays finds it") {
    on_cuda([&] {
      need_gpu();
      const Array a = Array::zeros(DType::float64, {3}, Place::device);
      const Report report = function(light)(a).report();
      CHECK(report.target == cuda);
      CHECK_HAS(report.reason, "on the GPU");
      CHECK(to_vector<double>(a) == std::vector{1.0, 1.0, 1.0});
      CHECK_FAILS(CompileError, function("void f(ndarray<double> a) { a[0] = 1; }")(a), "parallel");

      const Function f = function(heavy);
      std::vector<float> x(300'000, 1);
      for (int k = 0; k < 12; ++k) f(x);
      CHECK(f(x).report().target == cuda);
    });
  }

  TEST_CASE_FIXTURE(Chooser, "options tune the targets that they are for, or rule the others out") {
    std::vector<float> a(100'000, 1);
    const Function f = function(heavy, {{"max_registers", 32}, {"fastmath", "afn"}});
    CHECK_HAS(f(a).report().reason, "cuda is out, because", "fastmath");
    CHECK(function("int f() { return K; }", {{"cpu.defines", "K=1"}, {"defines", "K=2"}})()
              .value<int>() == 1);
    CHECK_FAILS(OptionError, function(light, {{"auto.opt", 1}}), "auto.opt");
    CHECK_FAILS(CompileError, function("template <class T> void f(T x) { x.y; }")(1), "x.y");
    CHECK_FAILS(ArgumentError, function(light)(1), "'a'");
    CHECK(available(Target::automatic));
  }

  TEST_CASE_FIXTURE(Chooser, "the command says where it ran and why, also from a bundle") {
    const std::string source = test_data("increment.cpp"), bundle = cache / "app.jrb";
    CHECK_HAS(run_jitrun({"run", source, "a=ones:10", "--target", "auto"}).out, "ran on cpu",
              "auto chose it because");
    REQUIRE(run_jitrun({"bundle", source, "--target", "auto", "--cpu", "x86-64", "--arch", "sm_80",
                        "--output", bundle})
                .status == 0);
    CHECK_HAS(
        run_jitrun(
            {"run", source, "a=ones:4000000", "--target", "auto", "--json"},
            {{"JITRUN_BUNDLES", bundle}, {"JITRUN_COMPILE", "0"}, {"JITRUN_NUM_THREADS", "8"}})
            .out,
        R"("target":"parallel")", R"("cache":"bundle")", R"("reason":)");
  }
}

}  // namespace
}  // namespace jitrun::test
