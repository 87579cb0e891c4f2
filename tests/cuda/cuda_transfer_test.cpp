// Large host arrays on cuda, where a function's only loop runs piece by piece as they cross. The
// reference is the same source on the CPU.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cuda_transfer");

constexpr long n = 1'200'000;
constexpr long bytes = n * sizeof(double);

using Arrange = std::function<std::vector<Arg>(double* a, double* b)>;

std::vector<Arg> whole(double* a, double* b) { return {View(a, {n}), View(b, {n})}; }

// Returns the bytes moved.
std::int64_t check_like_cpu(const std::string& source, const Arrange& arrange = whole) {
  std::vector<double> a = iota(n), b(n, 3), expected_a = a, expected_b = b;
  const Function f = jit(source, with_target(cuda));
  f.compile(arrange(a.data(), b.data()));
  need_gpu();
  const Result result = f.call(arrange(a.data(), b.data()));
  jit(source).call(arrange(expected_a.data(), expected_b.data()));
  CHECK(a == expected_a);
  CHECK(b == expected_b);
  return result.report().bytes_moved;
}

std::string over_vectors(std::string_view body) {
  return fmt::format(
      "void f(ndarray<const double> x, ndarray<double> y) {{ const auto n = y.size(); {} }}", body);
}

TEST_CASE("only the rows that the loop reaches cross, and only writable ones come back") {
  on_cuda([] {
    CHECK(check_like_cpu(over_vectors("for (int i = 5; i < n - 2; ++i) y[i] += x[i];")) ==
          3 * (bytes - 56));
  });
  on_cuda([] {
    const auto moved = check_like_cpu(
        R"(void f(ndarray<const double, 2> x, ndarray<double, 2> y) {
          for (auto i : prange(1, y.shape(0))) for (auto j : prange(1, y.shape(1)))
            y(i, j) += x(i, j - 1) + i; })",
        [](double* a, double* b) -> std::vector<Arg> {
          return {View(a, {n / 300, 300}), View(b, {n / 300, 300})};
        });
    CHECK(moved == 3 * (bytes - 2400));
  });
}

TEST_CASE("whatever else a function does, its answer is the CPU's") {
  const char* const bodies[] = {
      "for (auto i : prange(n)) y[i] += x[i] + x[n - 1];",
      "for (auto i : prange(n)) y[n - 1 - i] += x[i];",
      "for (auto i : prange(-9, n + 9)) if (i >= 0 && i < n) y[i] += x[i];",
      "for (auto i : prange(n - 1, -1, -3)) y[i] += x[i];",
      "for (auto i : prange(n)) atomicAdd(&y[i % 7], x[i]);",
      "y[n - 1] = 9; for (auto i : prange(n)) y[i] += x[i];",
      "for (auto i : prange(n)) y[i] += x[i]; y[0] = y[n - 1];",
      "for (int k = 1; k < 4; ++k) { int s = k; for (auto i : prange(n)) y[i] = s * y[i] + x[i]; }",
      "int s = 2; for (auto i : prange(n)) y[i] *= s; for (auto i : prange(n)) s ^= int(y[i]);",
      "double s = 0; for (auto i : prange(n)) s += y[i] += x[i]; y[1] = s;",
  };
  for (const char* body : bodies) {
    CAPTURE(body);
    on_cuda([&] { check_like_cpu(over_vectors(body)); });
  }
}

TEST_CASE("in any layout, and where arrays overlap") {
  const std::string add = over_vectors("for (int64_t i = 0; i < n; ++i) y[i] += x[i];");
  const Arrange layouts[] = {
      [](double* a, double* b) -> std::vector<Arg> {
        return {View(a + n - 1, {n / 2}, {-8}), View(b + 1, {n / 2}, {16})};
      },
      [](double* a, double*) -> std::vector<Arg> {
        return {View(a, {n / 2}, {16}), View(a + 1, {n / 2}, {16})};
      },
      [](double* a, double* b) -> std::vector<Arg> {
        return {View(a + 7, {n}, {0}), View(b, {n})};
      },
      [](double* a, double*) { return whole(a, a); },
  };
  for (const Arrange& layout : layouts) on_cuda([&] { check_like_cpu(add, layout); });
  on_cuda([] {
    check_like_cpu(R"(void f(ndarray<double, 2> m, const double* p) {
        for (auto i : prange(m.shape(0))) for (int j = 0; j < 3; ++j) m(i, j) += p[i] * j; })",
                   [](double* a, double* b) -> std::vector<Arg> {
                     return {View(b, {n / 3, 3}, {8, bytes / 3}), View(a, {n / 3})};
                   });
  });
}

TEST_CASE("beside pinned and device arrays, after the work queued on the stream") {
  on_cuda([] {
    const Kernel add(cuda, over_vectors("for (auto i : prange(n)) y[i] += x[i];"));
    add(iota(1), iota(1));
    const Stream stream = Stream::create();
    const Array x = to_device(iota(n));
    const Array on_device = Array::zeros(DType::float64, {n}, Place::device);
    const Array pinned = Array::zeros(DType::float64, {n}, Place::pinned);
    std::vector<double> y(n), expected = iota(n);
    for (double& value : expected) value *= 100;
    for (int k = 0; k < 100; ++k)
      add.function.call(std::vector<Arg>{x, on_device}, {.stream = stream});
    add.function.call(std::vector<Arg>{on_device, pinned}, {.stream = stream});
    add(pinned, y);
    CHECK(y == expected);
  });
}

TEST_CASE("a failed assert ends the call at its loop, and the next call works") {
  on_cuda([] {
    const Kernel kernel(cuda, R"(void f(ndarray<double> a, long bad) {
      for (auto i : prange(a.size())) { assert(i != bad); a[i] += 1; }
      assert(bad < 0); })");
    std::vector<double> a(n);
    CHECK_FAILS(KernelError, kernel(a, n - 1), "i != bad");
    a.assign(n, 0);
    kernel(a, -1);
    CHECK(a == std::vector<double>(n, 1));
  });
}

TEST_CASE("a fault in one piece is a KernelError") {
  const Scratch folder;
  const std::string file =
      folder.write("wild.cpp", R"(void wild(ndarray<double> a, ndarray<int> b) {
    for (auto i : prange(a.size())) a[i] = b[i == 700000 ? 1L << 40 : 0]; })");
  on_cuda([&] {
    need_gpu();
    const Finished run = run_jitrun({"run", file, "a=zeros:1200000", "b=1", "--target", "cuda"});
    CHECK(run.status == 1);
    CHECK_HAS(run.err, "wild", "ILLEGAL_ADDRESS");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
