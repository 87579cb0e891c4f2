// compile_async and is_compiled.
#include <latch>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

constexpr const char* generic = "template <class T> T thrice(T x) { return 3 * x; }";

// Its compiles for float64 stop at their start, in the log, until the test lets them go.
struct HeldRuntime {
  Scratch cache;
  std::latch reached{1}, released{1};
  Runtime runtime{{.cache_dir = cache.path(), .log = [this](LogLevel, std::string_view message) {
                     if (!has(message, "thrice(float64) on cpu\n")) return;
                     reached.count_down();
                     released.wait();
                   }}};
};

TEST_SUITE("background") {
  TEST_CASE("each form compiles in the background, and is then compiled") {
    const std::map<std::string, std::string> sources{
        {"jit", "void f(ndarray<double> a) { for (auto i : prange(a.size())) a[i] *= 2; }"},
        {"vectorize", "[[vectorize]] double f(double a) { return 2 * a; }"},
        {"reduce", "[[reduce]] double f(double a, double b) { return a + b; }"},
        {"kernel", "__global__ void f(double* a) { a[threadIdx.x] *= 2; }"}};
    on_every_target([&](Target target) {
      if (target == cuda) need_gpu();
      for (const auto& [form, source] : sources) {
        INFO(form);
        const Scratch cache;
        const auto registered = [&] {
          return Runtime({.cache_dir = cache.path()}).jit(source, {{"target", target}});
        };
        const Function f = registered();
        std::vector<double> a = iota(4);
        const auto run = [&](const Function& g) {
          return (g.is_global() ? g.launch({.grid = 1, .block = 4}, a) : g(a)).report().cache;
        };
        CHECK(!f.is_compiled({a}));
        CHECK(files_in(cache.path(), ".kernel").empty());
        CHECK(f.compile_async({a}).get() == Cache::miss);
        CHECK(f.is_compiled({a}));
        CHECK(run(f) == Cache::memory);

        const Function again = registered();
        CHECK(again.is_compiled({a}));
        CHECK(run(again) == Cache::disk);
      }
    });
  }

  TEST_CASE("it keeps the function, and none of the arrays") {
    std::future<Cache> done;
    {
      const Array array = Array::zeros(DType::float32, {1 << 20});
      done = jit("struct S { ndarray<float> x; int k; }; float f(S s) { return s.x[s.k]; }",
                 {{"cache", false}})
                 .compile_async({record(array, 1)});
    }
    CHECK(done.get() == Cache::off);
  }

  TEST_CASE("errors come through the future") {
    const Function f = jit("template <class T> int f(T x) { return x.size; }");
    // These keep their exceptions alive, by a count that ThreadSanitizer can see.
    const std::shared_future<Cache> bad_type = f.compile_async({1});
    const std::shared_future<Cache> too_many = f.compile_async({1, 2});
    CHECK_FAILS(CompileError, bad_type.get(), "x.size");
    CHECK_FAILS(ArgumentError, too_many.get(), "f");
    CHECK(!f.is_compiled({1}));
  }

  TEST_CASE_FIXTURE(HeldRuntime, "while one specialisation compiles, the others are called") {
    const Function f = runtime.jit(generic);
    f(1);
    std::future<Cache> done = f.compile_async({1.0});
    reached.wait();
    CHECK(f(2).value<int>() == 6);
    CHECK(f.is_compiled({2}));
    CHECK(!f.is_compiled({1.0}));
    released.count_down();
    CHECK(f(2.0).value<double>() == 6);
    CHECK(done.get() == Cache::miss);
  }

  TEST_CASE_FIXTURE(HeldRuntime, "a stop request ends the compiles that have not started") {
    const Function f = runtime.jit(generic);
    std::stop_source stop;
    std::future<Cache> started = f.compile_async({1.0}, stop.get_token());
    reached.wait();
    // More than there are workers, which all wait for the first compile.
    std::vector<std::future<Cache>> others;
    others.reserve(8);
    for (int k = 0; k < 8; ++k) others.push_back(f.compile_async({1.0}));
    std::future<Cache> queued = f.compile_async({1.0F}, stop.get_token());
    stop.request_stop();
    CHECK_FAILS(Cancelled, queued.get(), "thrice", "stop request");
    CHECK_FAILS(Cancelled, f.compile_async({1}, stop.get_token()).get(), "stop request");
    released.count_down();
    CHECK(started.get() == Cache::miss);
    for (std::future<Cache>& other : others) CHECK(other.get() == Cache::memory);
    CHECK(!f.is_compiled({1.0F}));
  }

  TEST_CASE("a process may fork, and exit, with compiles under way") {
    in_fresh_process([] {
      const auto start = [](int k) {
        return jit(fmt::format("int f(int x) {{ return x + {}; }}", k), {{"cache", false}})
            .compile_async({1});
      };
      for (int k = 0; k < 6; ++k) start(k);
      if (JITRUN_THREAD_SANITIZER == 0)
        CHECK(Fork([&] { return start(9).get() == Cache::off; }).outcome() == "succeeded");
      for (int k = 0; k < 6; ++k) start(k);
    });
  }
}

}  // namespace
}  // namespace jitrun::test
