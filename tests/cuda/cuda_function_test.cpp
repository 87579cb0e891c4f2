// jit functions on cuda: the host half, and what the two halves can share.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cuda_function");

TEST_CASE("time steps run on the host while arrays stay on the GPU") {
  constexpr const char* jacobi = R"(int f(ndarray<double> a, ndarray<double> b) {
    const auto n = a.size();
    a[0] = b[0] = 1;
    int steps = 0;
    for (double change = 1; change > 1e-4; ++steps) {
      change = 0;
      for (int64_t i = 1; i < n - 1; ++i) {
        b[i] = (a[i - 1] + a[i + 1]) / 2;
        change = max(change, fabs(b[i] - a[i]));
      }
      std::swap(a, b);
      if (a[1] > 2) break;
    }
    return steps;
  })";
  std::vector<double> a(50), b(50), expected_a(50), expected_b(50);
  const int expected_steps = jit(jacobi)(expected_a, expected_b).value<int>();
  on_cuda([&] {
    const Kernel kernel(cuda, jacobi);
    const Result result = kernel(a, b);
    CHECK(result.value<int>() == expected_steps);
    CHECK(result.report().bytes_moved == 4 * 50 * 8);
    CHECK(a == expected_a);
    CHECK(kernel.function.warnings().empty());
  });
}

TEST_CASE("serial code that touches elements is right, and a serial loop gets a warning") {
  constexpr const char* source = R"(struct Two { long x, y; };
    long last(const long* p, long n) { return p[n - 1]; }
    [[jit]] long f(ndarray<long> a, ndarray<Two> pairs, ndarray<double> trig) {
      for (auto i : prange(a.size())) a[i] = 1;
      for (int64_t i = 1; i < a.size(); ++i) a[i] += a[i - 1];
      for (auto i : prange(a.size())) a[i] *= 2;
      pairs[0] = pairs[1];
      memcpy(&a[0], &a[a.size() - 2], 16);
      atomicAdd(&a[2], 100);
      sincos(trig[0], &trig[0], &trig[1]);
      for (auto i : prange(2)) pairs[i].y += a[i];
      return last(a.data(), a.size());
    })";
  struct Two {
    long x, y;
    bool operator==(const Two&) const = default;
  };
  on_cuda([&] {
    constexpr long n = 100'000;
    std::vector<long> a(n);
    std::vector<Two> pairs{{1, 2}, {3, 4}};
    std::vector<double> trig{0, 5};
    const Kernel kernel(cuda, source);
    kernel.compile(a, pairs, trig);
    REQUIRE(kernel.function.warnings().size() == 1);
    CHECK_HAS(kernel.function.warnings()[0], "<source>:5:7: warning", "runs on the host",
              "'a[i - 1]'");
    CHECK(kernel(a, pairs, trig).value<long>() == 2 * n);
    CHECK(std::vector(a.begin(), a.begin() + 4) == std::vector<long>{(2 * n) - 2, 2 * n, 106, 8});
    CHECK((pairs == std::vector<Two>{{3, (2 * n) + 2}, {3, (2 * n) + 4}}));
    CHECK(trig == std::vector<double>{0, 1});
  });
}

TEST_CASE("what the two sides cannot share is a compile error") {
  const std::pair<const char*, const char*> rows[] = {
      {"a[i] = global;", "the mutable global 'global'"},
      {"a[i] = read_global();", "the mutable global 'global'"},
      {"a[i] = pointer[i];", "the address of the host's variable 'local'"},
      {"atomicAdd(&count, 1);", "the address of the host's variable 'count'"},
      {"a[i] = by_reference();", "Capture by value"},
      {"a[i] = text[i];", "the address of something on the host"},
  };
  for (const auto& [statement, problem] : rows) {
    CAPTURE(statement);
    const std::string source = fmt::format(
        "[[jit]] void f(ndarray<int> a) {{ int local[2] = {{}}, count = 0; int* pointer = local; "
        "const char* text = \"ab\";\n"
        " static int global; auto read_global = [] {{ return global; }}; auto by_reference = [&] "
        "{{ return count; }}; for (auto i : prange(2)) {} }}",
        statement);
    on_cuda([&] {
      CHECK_FAILS(CompileError, Kernel(cuda, source).compile(iota<int>(2)), "<source>:2:", problem);
    });
  }
}

TEST_CASE("the host half may keep globals and addresses of its own") {
  on_cuda([] {
    const Kernel kernel(cuda, R"(int calls; void bump(int* p) { ++*p; }
      [[jit]] int f(int n) { bump(&calls); int k = calls, s = 0; bump(&k); for (auto i : prange(n)) s += k; return s; })");
    CHECK(kernel(10).value<int>() == 20);
    CHECK(kernel(10).value<int>() == 30);
  });
}

TEST_CASE("contiguous loops use 16-byte accesses, at any alignment and length") {
  constexpr const char* source =
      "template <class T> void f(ndarray<const T> x, ndarray<T> y, int from) { for (int i = from; "
      "i < y.size(); ++i) y[i] += x[i]; }";
  on_cuda([&] {
    const Kernel kernel(cuda, source);
    CHECK_HAS(kernel.inspect(Listing::ptx, iota<float>(1), iota<float>(1), 0), "ld.global.v4.f32",
              "st.global.v4.f32");
    CHECK_HAS(kernel.inspect(Listing::ptx, iota(1), iota(1), 0), "ld.global.v2.f64",
              "st.global.v2.f64");
    need_gpu();
    constexpr int n = 1'000'003;
    const Array x = to_device(iota<float>(n));
    for (const auto& [skip, from] : {std::pair(0, 0), {1, 0}, {0, 1}, {0, 8}}) {
      const Array y = Array::zeros(DType::float32, {n}, Place::device);
      kernel(x, View::device(static_cast<float*>(y.data()) + skip, {n - skip}), from);
      std::vector<float> expected(n);
      for (int i = from; i < n - skip; ++i) expected[i + skip] = static_cast<float>(i);
      CHECK(to_vector<float>(y) == expected);
    }
  });
}

TEST_CASE("nests, and loops that reach their neighbours, run every iteration once") {
  on_cuda([] {
    const Kernel nest(cuda, R"(long f(ndarray<int, 3> a) {
      for (auto i : prange(a.shape(0))) for (auto j : prange(a.shape(1) - 1, -1, -1))
        for (int k = 1; k < a.shape(2); ++k) a(i, j, k) += 1;
      long total = 0;
      for (auto i : prange(a.shape(0))) for (auto j : prange(a.shape(1)))
        for (auto k : prange(a.shape(2))) total += a(i, j, k) * k;
      return total; })");
    for (const long width : {100, 128, 129, 130, 1000}) {
      CAPTURE(width);
      constexpr long rows = 7L * 501;
      std::vector<int> a(rows * width), expected(a.size(), 1);
      for (long row = 0; row < rows; ++row) expected[row * width] = 0;
      CHECK(nest(View(a.data(), {7, 501, width})).value<long>() == rows * width * (width - 1) / 2);
      CHECK(a == expected);
    }
  });
  on_cuda([] {
    const Kernel difference(cuda, R"(void f(ndarray<const int> x, ndarray<int> y) {
      for (int64_t i = 1; i < y.size() - 1; ++i) y[i] += x[i + 1] - x[i - 1]; })");
    std::vector<int> y(1'000'003), expected(y.size(), 2);
    expected.front() = expected.back() = 0;
    difference(iota<int>(y.size()), y);
    CHECK(y == expected);
  });
}

TEST_CASE("an error that only NVRTC finds has the column that the user wrote") {
  on_cuda([] {
    CHECK_FAILS(CompileError,
                Kernel(cuda,
                       "void f(ndarray<int> a) {\n\tfor (auto i : prange(2)) a[i] = 1 + "
                       "__builtin_bitreverse8(i);\n}")
                    .compile(iota<int>(2)),
                "<source>:2:38: error", "__builtin_bitreverse8");
  });
}

TEST_CASE("boundscheck names the line, the array, the index and who used it") {
  const Options checked{{"boundscheck", true}};
  on_cuda([&] {
    const Kernel kernel(cuda, R"(double f(ndarray<double, 2> m, ndarray<const int> at) {
      double total = 0;
      for (auto i : prange(m.shape(0))) for (auto j : prange(10, 0, -2))
        total += m(i, at[i] * (j == 4)) + m[i][0];
      return total; })",
                        checked);
    std::vector<double> m(3000, 1);
    std::vector<int> at(1000);
    const View matrix(m.data(), {1000, 3});
    at[700] = 3;
    CHECK_FAILS(KernelError, kernel(matrix, at), "f: <source>:4: index 3", "axis 1 of 'm'",
                "extent is 3", "in iteration (700, 4)");
    at[700] = -1;
    CHECK_FAILS(KernelError, kernel(matrix, at), "index -1");
    at[700] = 2;
    CHECK(kernel(matrix, at).value<double>() == 10'000);
  });
  on_cuda([&] {
    const Kernel kernel(cuda,
                        "void f(ndarray<float> a, long n) {\n"
                        " for (long i = 0; i < n; ++i) a[i] += 1;\n a[n] = 0; }",
                        checked);
    constexpr long n = 1 << 20;
    kernel(iota<float>(2), 1);
    const Array a = Array::zeros(DType::float32, {n}, Place::device);
    CHECK_FAILS(KernelError, kernel(a, n + 1), "<source>:2: index 1048576", "'a'",
                "in iteration 1048576");
    CHECK_FAILS(KernelError, kernel(a, n), "<source>:3: index 1048576", "'a'");
  });
  on_cuda([&] {
    const Kernel kernel(cuda, R"(__global__ void k(ndarray<const int> x, ndarray<int> y) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      y[i] = x[i];
      __syncthreads(); })",
                        checked);
    kernel.launch({.grid = 1, .block = 1}, iota<int>(1), iota<int>(1));
    const Array x = to_device(iota<int>(128)), y = to_device(iota<int>(127));
    CHECK_FAILS(KernelError, kernel.launch({.grid = 2, .block = 64}, x, y),
                "k: <source>:3: index 127", "'y'", "extent is 127",
                "in block (1, 0, 0), thread (63, 0, 0)");
    CHECK_NOTHROW(kernel.launch({.grid = 2, .block = 64}, x, iota<int>(128)));
  });
}

TEST_CASE("large host arrays cross whole, in any layout") {
  on_cuda([] {
    const Kernel kernel(cuda,
                        "void f(ndarray<double> a) { for (auto i : prange(a.size())) a[i] += 1; }");
    constexpr long n = 3'000'001;
    std::vector<double> a = iota(2 * n), expected = a;
    for (long i = 0; i < 2 * n; ++i) expected[i] += i % 2 == 0 ? 2 : 1;
    kernel(a);
    CHECK(kernel(View(a.data(), {n}, {16})).report().bytes_moved == 2 * n * 8);
    CHECK(a == expected);
  });
}

TEST_CASE("a call on device arrays returns at once, in order on its stream") {
  constexpr const char* slow = R"(void f(ndarray<double> a, long rounds) {
    for (auto i : prange(a.size())) { double x = a[i]; for (long k = 0; k < rounds; ++k) x = x * 1.0000001 + 1e-9 * (k < 0); a[i] = 1 + (x < 0); }
    a[1] = 5; })";
  on_cuda([&] {
    const Kernel kernel(cuda, slow);
    kernel(iota(2), 1);
    const Stream stream = Stream::create();
    const Array a = Array::zeros(DType::float64, {2}, Place::device);
    const Array seen = Array::zeros(DType::float64, {2}, Place::pinned);
    const Result result = kernel.function.call(std::vector<Arg>{a, 50'000'000}, {.stream = stream});
    a.copy_to(seen, stream);
    CHECK(to_vector<double>(seen) == std::vector<double>{0, 0});
    CHECK(result.wait().report().bytes_moved == 0);
    CHECK(to_vector<double>(seen) == std::vector<double>{1, 5});
  });
}

TEST_CASE("a stop request ends the call between loops") {
  on_cuda([] {
    const Kernel forever(
        cuda,
        "void f(ndarray<int> a) { while (a[0] >= 0) for (auto i : prange(a.size())) a[i] ^= 1; }");
    forever(std::vector{-1});
    std::stop_source source;
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      source.request_stop();
    });
    CHECK_FAILS(
        Cancelled,
        forever.function.call(std::vector<Arg>{std::vector{0}}, {.stop = source.get_token()}),
        "f: stopped");
  });
}

TEST_CASE("a device or an architecture that is not here is a TargetError") {
  on_cuda([] {
    need_gpu();
    constexpr const char* source =
        "void f(ndarray<int> a) { for (auto i : prange(a.size())) a[i] = 1; }";
    CHECK_FAILS(TargetError, Kernel(cuda, source, {{"device", 200}})(iota<int>(1)),
                "no GPU device 200");
    CHECK_FAILS(TargetError, Kernel(cuda, source, {{"arch", "sm_75"}})(iota<int>(1)),
                "another architecture");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
