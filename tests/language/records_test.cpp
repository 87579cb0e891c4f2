// Parameters that are structs of arrays, and the element type bfloat16.
#include "tests/support/support.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): as CUDA's header would define it
struct __nv_bfloat16 {
  std::uint16_t bits;
};

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("records");

constexpr const char* columns_source = R"(
  #include <tuple>
  struct Column { ndarray<const double> values; ndarray<const unsigned char> valid; double otherwise; };
  struct Table { Column columns[2]; std::pair<int, ndarray<double>> out; };
  double at(const Column& c, long i) { return c.valid[i] ? c.values[i] : c.otherwise; }
  void f(const Table& t, std::tuple<float, ndarray<const int>> more) {
    for (auto i : prange(t.out.second.size())) {
      t.out.second[i] = t.out.first * at(t.columns[0], i) + at(t.columns[1], i) +
                        std::get<0>(more) * std::get<1>(more)[i];
    }
  })";

TEST_CASE("each member is passed as an argument would be") {
  const std::vector<double> x{1, 2, 3};
  const std::vector<std::uint8_t> valid{1, 0, 1};
  const std::vector<int> y{0, 1, 2};
  on_every_target([&](Target target) {
    const Kernel kernel(target, columns_source);
    std::vector<double> out(3);
    const Arg column = record(x, valid, 2.5);
    const Arg table = record(record(column, record(x, valid, -1)), record(10, out));
    CHECK_FAILS(ArgumentError, kernel.compile(table, record(100, x)), "'more[1]'", "int32");
    CHECK_FAILS(ArgumentError, kernel.compile(table, record(100)), "has 2: more[0], more[1]");
    kernel(table, record(100, y));
    CHECK(out == std::vector<double>{11, 124, 233});
  });
}

TEST_CASE("members that overlap keep the serial answer, in a template too") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      template <class T> struct Move { ndarray<const T> from; ndarray<T> to; };
      template <class T> void f(Move<T> move) {
        for (long i = 0; i < move.to.size(); ++i) move.to[i] = move.from[i] + 1;
      })");
    std::vector<long> x(50'001);
    kernel(record(View(x.data(), {50'000}), View(&x[1], {50'000})));
    CHECK(x == iota<long>(50'001));
  });
}

TEST_CASE("a struct that its members do not make is refused") {
  const std::vector<int> x(1);
  CHECK_FAILS(CompileError,
              jit("struct S { S(int); ndarray<const int> x; }; void f(S s) {}")(record(x)),
              "'s' cannot be made from its members");
  CHECK_FAILS(ArgumentError, jit("void f(ndarray<const int> x) {}")(record(x)), "is a record");
}

TEST_CASE("bfloat16") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      template <class T> T f(ndarray<T> x, T factor) {
        for (long i = 0; i < x.size(); ++i) x[i] = x[i] * factor;
        jitrun::sort(x);
        return x[0];
      })");
    // 1.5, -3 and 1 + 2^-7. The factor rounds to 1.5, and the last product is a tie.
    std::vector<__nv_bfloat16> x{{0x3fc0}, {0xc040}, {0x3f81}};
    CHECK(View(x).dtype() == DType::bfloat16);
    CHECK(kernel(x, 1.502).value<double>() == -4.5);
    CHECK(std::vector{x[0].bits, x[1].bits, x[2].bits} ==
          std::vector<std::uint16_t>{0xc090, 0x3fc2, 0x4010});
  });
}

TEST_CASE("bfloat16 may come as a struct of two bytes") {
  std::uint16_t bits = 0x4040;
  const View opaque(&bits, ElementType(DType::record, 2, 2), {1});
  CHECK(jit("float f(const __nv_bfloat16* x) { return *x; }")(opaque).value<float>() == 3);
}

}  // namespace
}  // namespace jitrun::test
