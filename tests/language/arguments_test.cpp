// Arguments and results: types, layouts, overlap, and what is refused.
#include <complex>

#include <set>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("arguments");

constexpr const char* dot =
    R"(template <class T> T dot(ndarray<const T> x, ndarray<const T> y, T start) {
  T sum = start;
  for (auto i : prange(x.size())) sum += x[i] * y[i];
  return sum;
})";

template <class T>
void check_dot(const Kernel& kernel) {
  const std::vector<T> x{T(1), T(2), T(3)};
  const Result result = kernel(x, x, 1);
  CHECK(result.type() == ElementType::of<T>());
  CHECK(result.value<T>() == T(15));
}

TEST_CASE("a template is specialised by its arrays, and scalars follow") {
  on_every_target([](Target target) {
    const Kernel kernel(target, dot);
    check_dot<float>(kernel);
    check_dot<double>(kernel);
    check_dot<std::int8_t>(kernel);
    check_dot<std::uint16_t>(kernel);
    check_dot<long long>(kernel);
    check_dot<std::complex<float>>(kernel);
    check_dot<std::complex<double>>(kernel);
    CHECK_FAILS(ArgumentError, kernel(iota<float>(2), iota(2), 0), "'y' is float64[2]",
                "'x' makes that float32");
  });
}

TEST_CASE("auto takes values and arrays of any rank") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        "auto f(auto a, auto k) { decltype(k) n = 0; for (auto i : "
                        "prange(a.shape(0))) n += k; return n + sizeof(a); }");
    const std::vector<double> data(6);
    CHECK(kernel(data, 0.5).value<double>() == 3 + 24);
    CHECK(kernel(View(data.data(), {2, 3}), 2).value<long>() == 4 + 40);
  });
}

TEST_CASE("overloads and default arguments") {
  const Function f = jit(R"(int f(int) { return 1; } int f(double) { return 2; }
    int f(ndarray<float>, int k = 3) { return k; } template <class T> int f(ndarray<T>) { return 4; })");
  CHECK(f(1).value<int>() == 1);
  CHECK(f(1.0F).value<int>() == 2);
  CHECK(f(iota<float>(1)).value<int>() == 3);
  CHECK(f(iota<float>(1), 7).value<int>() == 7);
  CHECK(f(iota<int>(1)).value<int>() == 4);
  CHECK_FAILS(ArgumentError, f(1, 2, 3), "No overload of f");
}

TEST_CASE("a wrong argument names the parameter and both types, and nothing runs") {
  on_every_target([](Target target) {
    const Kernel saxpy(target,
                       "void saxpy(int n, const float* x, ndarray<float> y) { for (auto i : "
                       "prange(n)) y[i] += x[i]; }");
    std::vector<float> x(4, 1), y(4);
    const auto refusal = [&](auto&&... args) {
      return message_of<ArgumentError>([&] { saxpy.compile(args...); });
    };
    CHECK(refusal(4, iota(1000), y) ==
          "saxpy: argument 'x' is float64[1000], but the parameter is const float*. Pass float32 "
          "data.");
    CHECK_HAS(refusal(3000000000, x, y), "'n' is 3000000000 (int64)", "int, which cannot hold");
    CHECK_HAS(refusal(2.0, x, y), "'n' is 2 (float64)", "Pass an integer");
    CHECK_HAS(refusal(4, x), "'y' is missing");
    CHECK_HAS(refusal(4, x, y, 1), "takes 3 arguments, but was given 4");
    CHECK_HAS(refusal(x, x, y), "'n' is float32[4]", "single value");
    CHECK_HAS(refusal(4, 1.0F, y), "'x' is 1 (float32)", "Pass an array");
    CHECK_HAS(refusal(4, x, View(y.data(), {2, 2})), "'y' is float32[2, 2]", "1 dimension");
    CHECK_HAS(refusal(4, x, std::as_const(y)), "'y'", "read-only");
    CHECK_HAS(refusal(2, View(x.data(), {2}, {8}), y), "'x'", "not contiguous");
    CHECK_HAS(refusal(4, x, View(y.data(), {4}, {0})), "'y'", "overlap itself");
    CHECK_HAS(refusal(2, x, View(y.data(), {2}, {6})), "'y'", "not aligned");
    saxpy(4, x, y);
    CHECK_FAILS(ArgumentError, saxpy(3000000000, x, y), "cannot hold");
    CHECK(y == x);
  });
}

TEST_CASE("a device array is refused on the CPU") {
  float pretend[1];
  CHECK_FAILS(ArgumentError, jit("void f(float* x) {}")(View::device(pretend, {1})), "'x'",
              "GPU memory");
}

TEST_CASE("scalars convert without loss, but for rounding") {
  const Function f =
      jit("double f(float x, unsigned char c, bool b, unsigned long u) { return x + c + b + (u == "
          "~0UL); }");
  CHECK(f(0.1, 0, false, 0).value<double>() == 0.1F);
  CHECK(f(1, 255, 1, ~0ULL).value<double>() == 258);
  CHECK_FAILS(ArgumentError, f(1, 256, true, 0), "'c' is 256");
  CHECK_FAILS(ArgumentError, f(1, 0, 2, 0), "'b' is 2");
  CHECK_FAILS(ArgumentError, f(1, 0, 0, -1), "'u' is -1");
  CHECK_FAILS(ArgumentError, f(std::complex<float>(), 0, 0, 0), "'x'", "Pass a float32");
  CHECK_FAILS(ArgumentError, f(1, 0, 0, 0).value<int>(), "Ask for float64");
  CHECK_FAILS(ArgumentError, jit("void f() {}")().value<int>(), "returns nothing");
}

TEST_CASE("a result converts as an argument does") {
  const Function f = jit("template <class T> T f(T x) { return x; }");
  CHECK(f(300).value<double>() == 300);
  CHECK_FAILS(ArgumentError, f(300).value<std::int8_t>(), "300, which int8 cannot hold");
  CHECK_FAILS(ArgumentError, f(2.0).value<int>(), "float64, which does not convert to int32");
}

TEST_CASE("structs pass, and return, by size and alignment") {
  struct Particle {
    float x;
    double mass;
  };
  struct Totals {
    double weights[40];
    int count;
  };
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      struct Particle { float x; double mass; };
      struct Totals { double weights[40]; int count; };
      Totals f(ndarray<Particle> p, Particle shift, Totals t) {
        for (auto i : prange(p.size())) { p[i].x += shift.x; t.weights[i] += p[i].mass; ++t.count; }
        return t;
      })");
    std::vector<Particle> particles{{1, 10}, {2, 20}};
    CHECK_FAILS(ArgumentError, kernel.compile(iota(2), Particle{}, Totals{}), "'p' is float64[2]",
                "16 bytes, aligned to 8");
    const auto totals = kernel(particles, Particle{0.5, 0}, Totals{{1}, 5}).value<Totals>();
    CHECK(std::tuple(totals.weights[0], totals.weights[1], totals.count, particles[1].x) ==
          std::tuple(11, 20, 7, 2.5));
  });
  CHECK_FAILS(ArgumentError, jit("void f(auto p) {}")(Particle{}), "Name the instantiation");
}

TEST_CASE("half and bool elements") {
  on_every_target([](Target target) {
    std::uint16_t halves[] = {0x3C00, 0xC000};  // 1, -2
    bool negative[2] = {true, false};
    Kernel(target,
           "void f(ndarray<__half> h, ndarray<bool> n, __half k) { for (auto i : prange(2)) { n[i] "
           "= float(h[i]) < 0; h[i] *= k; } }")(View(halves, DType::float16, {2}), negative, 0.5);
    CHECK(std::tuple(halves[0], halves[1], negative[0], negative[1]) ==
          std::tuple(0x3800, 0xBC00, false, true));
  });
}

TEST_CASE("strides are honoured, and only the view's own elements are written") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(void f(ndarray<const int, 2> in, ndarray<int, 2> out) {
      for (auto i : prange(in.shape(0))) { auto row = out[i]; for (int j = 0; j < row.size(); ++j) row[j] = 100 + in(i, j); } })");
    std::vector<int> in = iota<int>(12);
    const auto apply = [&](const View& source, std::size_t first, const Dims& strides) {
      std::vector<int> out(12, -1);
      kernel(source, View(&out[first], {2, 3}, strides));
      return out;
    };
    const View plain(in.data(), {2, 3});
    CHECK(apply(plain, 0, {}) == std::vector{100, 101, 102, 103, 104, 105, -1, -1, -1, -1, -1, -1});
    CHECK(apply(View(in.data(), {2, 3}, {4, 8}), 0, {}) ==
          std::vector{100, 102, 104, 101, 103, 105, -1, -1, -1, -1, -1, -1});
    CHECK(apply(View(&in[11], {2, 3}, {-24, -8}), 0, {}) ==
          std::vector{111, 109, 107, 105, 103, 101, -1, -1, -1, -1, -1, -1});
    CHECK(apply(View(&in[1], {2, 3}, {0, 4}), 0, {}) ==
          std::vector{101, 102, 103, 101, 102, 103, -1, -1, -1, -1, -1, -1});
    CHECK(apply(plain, 1, {24, 8}) ==
          std::vector{-1, 100, -1, 101, -1, 102, -1, 103, -1, 104, -1, 105});
    CHECK(apply(plain, 5, {-4, -8}) ==
          std::vector{105, 102, 104, 101, 103, 100, -1, -1, -1, -1, -1, -1});
    CHECK(apply(plain, 1, {24, 4}) ==
          std::vector{-1, 100, 101, 102, -1, -1, -1, 103, 104, 105, -1, -1});
  });
}

TEST_CASE("empty arrays") {
  on_every_target([](Target target) {
    const Kernel kernel(
        target,
        "double f(ndarray<double, 2> a) { double s = 0; for (auto i : prange(a.shape(0))) for "
        "(auto j : prange(a.shape(1))) s += ++a(i, j); return s; }");
    CHECK(kernel(View(static_cast<double*>(nullptr), {3, 0})).value<double>() == 0);
    CHECK(kernel(Array::empty(DType::float64, {0, 3})).value<double>() == 0);
  });
}

TEST_CASE("a writable view is refused just where two of its elements share a byte") {
  const Function fill =
      jit("void f(ndarray<int, 2> m) { for (int i = 0; i < 3; ++i) for (int j = 0; j < 3; ++j) "
          "m(i, j) = 3 * i + j; }");
  std::vector<int> room(200);
  for (int down = -9; down <= 9; ++down) {
    for (int across = -9; across <= 9; ++across) {
      std::set<int> elements;
      for (int k = 0; k < 9; ++k) elements.insert((k / 3 * down) + (k % 3 * across));
      const View view(&room[100], {3, 3}, {4 * down, 4 * across});
      const std::string refusal = message_of<ArgumentError>([&] { fill(view); });
      CHECK_MESSAGE(has(refusal, "overlap itself") == (elements.size() < 9), down, " ", across);
    }
  }
}

TEST_CASE("overlapping arguments keep a plain loop's serial answer") {
  for (const char* parameters :
       {"ndarray<const long> x, ndarray<long> y", "const long* x, long* y"}) {
    on_every_target([&](Target target) {
      constexpr int n = 100'000;
      const Kernel add(
          target,
          fmt::format("void f(int n, {}) {{ for (int i = 0; i < n; ++i) y[i] = x[i] + 10; }}",
                      parameters));
      for (const int shift : {0, 1, 3, -1}) {
        CAPTURE(shift);
        std::vector<long> a = iota<long>(n + 4), expected = a;
        for (int i = 1; i <= n; ++i) expected[i + shift] = expected[i] + 10;
        add(n, View(&a[1], {n}), View(&a[1 + shift], {n}));
        CHECK(a == expected);
      }
    });
  }
}

TEST_CASE("overlapping arguments are the same memory") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        R"(void f(ndarray<float> x, ndarray<unsigned> bits, ndarray<unsigned> out) {
      for (auto i : prange(x.size())) { bits[i] = 0; x[i] = 1; out[i] = bits[i]; } })");
    std::vector<unsigned> a(4, 7), out(2);
    kernel(View(a.data(), DType::float32, {2}, {8}), View(a.data(), {2}, {8}), out);
    CHECK(out == std::vector{0x3F800000U, 0x3F800000U});
    CHECK(a == std::vector{0x3F800000U, 7U, 0x3F800000U, 7U});
  });
}

TEST_CASE("views and arrays check their shapes") {
  double data[6] = {0, 1, 2, 3, 4, 5};
  CHECK_FAILS(ArgumentError, View(data, {-1}), "negative extent");
  CHECK_FAILS(ArgumentError, View(data, {2, 3}, {8}), "needs 2 strides");
  CHECK_FAILS(ArgumentError, Array::empty(DType::float64, {1L << 40, 1L << 40}), "too large");
  const Array array = Array::zeros(DType::float64, {3, 2});
  array.copy_from(View(data, {3, 2}, {8, 24}));
  std::vector<double> flat(6);
  array.copy_to(flat);
  CHECK(flat == std::vector<double>{0, 3, 1, 4, 2, 5});
  CHECK_FAILS(ArgumentError, array.copy_to(View(data, {2, 3})), "float64[3, 2] to float64[2, 3]");
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
TEST_CASE("an array that was moved from is empty, and a function still works") {
  Array first = Array::zeros(DType::uint8, {1000});
  const Array second = std::move(first);
  Function size = jit("long f(ndarray<const uint8_t> a) { return a.size(); }");
  const Function other = std::move(size);
  CHECK(size(first).value<int>() == 0);
  CHECK(size(Array()).value<int>() == 0);
  CHECK(other(second).value<int>() == 1000);
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST_CASE("a report says where the call ran") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        "void copy(ndarray<const int> x, ndarray<int> y) { for (auto i : "
                        "prange(x.size())) y[i] = x[i]; }");
    const Report first = kernel(iota<int>(100), iota<int>(100)).report();
    CHECK(first.target == target);
    CHECK(first.cache == Cache::miss);
    CHECK(first.device == kernel.function.device());
    CHECK(has(first.device, "NVIDIA") == (target == Target::cuda));
    CHECK(first.bytes_moved == (target == Target::cuda ? 1200 : 0));
    CHECK(kernel(iota<int>(1), iota<int>(1)).report().cache == Cache::memory);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
