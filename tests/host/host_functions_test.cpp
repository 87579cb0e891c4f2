// Kernels that call the host's functions, and hosts that call a kernel through a plain pointer.
#include <thread>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("host_functions");

double doubled(double x) { return 2 * x; }
double tripled(double x) noexcept { return 3 * x; }
float halved(float x) { return x / 2; }

struct Quote {
  double price;
  int lots[5];
};
Quote repriced(Quote quote, const double* factor) {
  quote.price *= *factor * quote.lots[4];
  return quote;
}

constexpr const char* scaling = R"(
  double rate(double);
  void f(ndarray<double> x) {
    const double factor = rate(5);
    for (auto i : prange(x.size())) x[i] *= factor;
  })";

TEST_CASE("each runtime's own function is called, though the code comes from the cache") {
  on_every_target([](Target target) {
    const Scratch cache;
    for (const auto& [function, expected, from] :
         {std::tuple(&doubled, 10, Cache::miss), {&tripled, 15, Cache::disk}}) {
      const Runtime runtime({.cache_dir = cache.path()});
      runtime.add_function("rate", function);
      std::vector<double> x{1, 2};
      CHECK(Kernel(runtime.jit(scaling, with_target(target)))(x).report().cache == from);
      CHECK(x == std::vector<double>{1.0 * expected, 2.0 * expected});
    }
  });
}

TEST_CASE("a missing function, or one of another type, is a compile error until it is given") {
  const Runtime runtime;
  const Function f = runtime.jit(scaling);
  std::vector<double> x{1};
  CHECK_FAILS(CompileError, f(x), ":2:10:", "'rate' is declared as double (double)",
              "add_function");
  runtime.add_function("rate", &halved);
  CHECK_FAILS(CompileError, f(x), "double (double)", "the host's function is float (float)");
  runtime.add_function("rate", &tripled);
  f(x);
  CHECK(x[0] == 15);
}

TEST_CASE("structs by value, namespaces, and C's own functions") {
  const Runtime runtime;
  runtime.add_function("market::reprice", &repriced);
  constexpr const char* source = R"(
    struct Quote { double price; int lots[LOTS]; };
    namespace market { Quote reprice(Quote, const double*); }
    extern "C" double cbrt_of_c(double) asm("cbrt");
    double f(double factor) {
      return market::reprice({cbrt_of_c(27), {0, 0, 0, 0, 7}}, &factor).price;
    })";
  CHECK(runtime.jit(source, {{"defines", "LOTS=5"}})(2.0).value<double>() == doctest::Approx(42));
  CHECK_FAILS(CompileError, runtime.jit(source, {{"defines", "LOTS=9"}})(2.0), "another size");
  runtime.add_function("cbrt_of_c", &doubled);
  CHECK(runtime.jit(source, {{"defines", "LOTS=5"}})(2.0).value<double>() == 756);
}

TEST_CASE("in a loop") {
  const Runtime runtime;
  runtime.add_function("rate", &doubled);
  constexpr const char* source = R"(
    double rate(double);
    void f(ndarray<double> x) {
      for (auto i : prange(x.size())) x[i] = rate(x[i]);
      for (int i = 0; i < x.size(); ++i) x[i] = rate(x[i]);
    })";
  std::vector<double> x = iota(100'000);
  const Function f = runtime.jit(source, {{"target", "parallel"}});
  f(x);
  CHECK(x[99'999] == 4 * 99'999);
  CHECK_HAS(f.inspect(Listing::loops, {x}), ":5:7: serial");
  on_cuda([&] {
    CHECK_FAILS(CompileError, Kernel(runtime.jit(source, with_target(cuda)))(x),
                ":4:", "Call a host function before the loop");
    CHECK_FAILS(
        CompileError,
        Kernel(
            cuda,
            "void g(double*); void f(double* x) { g(x); for (auto i : prange(1)) x[i] = 0; }")(x),
        "cannot reach an array on the GPU");
  });
}

TEST_CASE("a pointer to a template, for each type that is asked for") {
  const Function f = jit("template <class T> T f(const T* x, int n) { return x[n] / 2; }");
  const std::vector<double> reals{0, 5};
  const std::vector<int> wholes{0, 5};
  CHECK(f.pointer<double(const double*, int)>()(reals.data(), 1) == 2.5);
  CHECK(f.pointer<int(const int*, int)>()(wholes.data(), 1) == 2);
  CHECK_FAILS(ArgumentError, (f.pointer<float(const int*, long)>()), "float32(int32*, int64)",
              "int32(int32*, int32)");
}

TEST_CASE("a pointer's function may have parallel loops and may fail, on any thread") {
  const Function f = jit(R"(
    double f(double* to, const double* from, long n) {
      assert(n >= 0);
      for (long i = 0; i < n; ++i) to[i] = from[i] + 1;
      double sum = 0;
      for (auto i : prange(n)) sum += to[i];
      return sum;
    })",
                         {{"target", "parallel"}});
  auto* const pointer = f.pointer<double(double*, const double*, long)>();
  std::vector<double> x(200'001);
  double sum = 0;
  std::jthread([&] { sum = pointer(&x[1], x.data(), 200'000); }).join();
  CHECK(sum == 200'000.0 * 200'001 / 2);
  CHECK_FAILS(KernelError, pointer(nullptr, nullptr, -1), ":3: assertion failed");
}

TEST_CASE("there is no pointer to code for a GPU") {
  on_cuda([] {
    CHECK_FAILS(ArgumentError, Kernel(cuda, "void f(int) {}").function.pointer<void(int)>(),
                "on a CPU target");
  });
}

}  // namespace
}  // namespace jitrun::test
