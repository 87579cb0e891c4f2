// The array forms, from the library and the command. tests/python compares them with NumPy.
#include <complex>
#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("forms");

using Doubles = std::vector<double>;

constexpr const char* gap = "[[vectorize]] double gap(double x, double y) { return fabs(x - y); }";
constexpr const char* row_dot = R"src([[guvectorize("(n),(n)->()")]]
  void dot(ndarray<const double> x, ndarray<const double> y, double& sum) {
    sum = 0;
    for (int64_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  })src";
constexpr const char* add = "[[reduce(identity=0)]] auto add(auto a, auto b) { return a + b; }";
constexpr const char* slope =
    "[[stencil]] double slope(jitrun::window<double, 1> a) { return a(1) - a(-1); }";

template <class T = double>
std::vector<T> values(const Result& result) {
  return to_vector<T>(result.array());
}

// Where there is no GPU, this compiles and then skips.
Result call(const Kernel& kernel, std::vector<Arg> args, const CallOptions& options) {
  if (kernel.function.target() == Target::cuda && !has_gpu()) {
    kernel.function.compile(args);
    throw Skipped();
  }
  return kernel.function.call(args, options);
}

TEST_CASE("each form, by its decorator") {
  const Doubles x{1, 2, 4, 8};
  const View square(x.data(), {2, 2});
  on_every_target([&](Target target) {
    const Result gaps = Kernel(target, gap)(square, 3);
    CHECK(values(gaps) == Doubles{2, 1, 1, 5});
    CHECK(gaps.array().shape() == Dims{2, 2});
    CHECK(gaps.array().place() == Place::host);
    CHECK(gaps.report().target == target);
    CHECK(Kernel(target, gap)(1, 3.5).value<double>() == 2.5);
  });
  on_every_target([&](Target target) {
    CHECK(values(Kernel(target, row_dot)(square, Doubles{1, 10})) == Doubles{21, 84});
  });
  on_every_target([&](Target target) { CHECK(Kernel(target, add)(square).value<double>() == 15); });
  on_every_target([&](Target target) {
    CHECK(values(Kernel(target, add, {{"axis", 0}})(square)) == Doubles{5, 10});
  });
  on_every_target([&](Target target) {
    CHECK(values(Kernel(target, slope, {{"border", "wrap"}})(x)) == Doubles{-6, 3, 6, -3});
  });
}

TEST_CASE("each form, by its function") {
  const std::vector<int> x{1, 2, 3};
  CHECK(values<int>(vectorize("int f(int, int y = 10) { return y; }")(x)) ==
        std::vector{10, 10, 10});
  CHECK(guvectorize("void f(ndarray<const int> x, int& y) { y = x[2]; }", "(3)->()")(x)
            .value<int>() == 3);
  CHECK(reduce("int f(int a, int b) { return a * b; }")(x).value<int>() == 6);
  CHECK(values<int>(stencil("int f(auto a) { return a[1]; }")(x)) == std::vector{2, 3, 0});
  CHECK_FAILS(OptionError, reduce(gap), "[[vectorize]]", "[[reduce]]");
}

TEST_CASE("a parameter may have any name") {
  const Function f = vectorize(R"(
    struct point { double x; };
    namespace n { point f(point point, double f, double prange, double out) { return {point.x + f + prange + out}; } })");
  struct Point {
    double x;
  };
  const Doubles x{1, 2};
  CHECK(values<Point>(f(std::vector<Point>{{10}, {20}}, x, x, 100))[1].x == 124);
}

TEST_CASE("an input that overlaps the output") {
  on_every_target([](Target target) {
    std::vector<long> a = iota<long>(5);
    call(Kernel(target, "[[vectorize]] long f(long x) { return x + 10; }"), {View(a.data(), {4})},
         {.out = View(&a[1], {4})});
    CHECK(a == std::vector<long>{0, 10, 11, 12, 13});
  });
}

TEST_CASE("a result shares an output that was given as an Array, and outlasts its temporaries") {
  const Function twice = vectorize("double f(double x) { return 2 * x; }");
  const Function head =
      guvectorize("void f(ndarray<const double> x, double& y) { y = x[0]; }", "(n)->()");
  const std::vector<double> x = iota(1 << 20);  // Large, so that freeing one would unmap it.
  const auto fresh = [&] { return Array::empty(DType::float64, {x.size()}); };
  const Array& given = twice.call({x}, {.out = fresh()}).wait().array();
  const Array& made = twice(x).array();
  CHECK(to_vector<double>(given)[5] == 10);
  CHECK(to_vector<double>(made)[5] == 10);
  for (const Array& output : head(View(x.data(), {x.size(), 1}), fresh()).arrays())
    CHECK(to_vector<double>(output) == x);
  CHECK_FAILS(ArgumentError, twice.call({x}, {.out = 3}), "'out'", "an output is an array");
  CHECK_FAILS(ArgumentError, twice(x).value<double>(), "Use array()");
}

TEST_CASE("an identity may be any uint64") {
  const Function least =
      reduce("auto f(auto a, auto b) { return min(a, b); }", {{"identity", UINT64_MAX}});
  CHECK(least(std::vector<std::uint64_t>()).value<std::uint64_t>() == UINT64_MAX);
  CHECK(least(std::vector<double>()).value<double>() == 0x1p64);
}

TEST_CASE("the loops over many small cores stay whole, to be unrolled") {
  on_targets({Target::parallel, cuda}, [](Target target) {
    const Kernel kernel(target, R"src([[guvectorize("(n)->()")]]
      void f(ndarray<const float> x, float& out) {
        float sum = 0;
        for (int j = 0; j < x.size(); ++j) sum += x[j];
        out = sum;
      })src");
    if (target == cuda) need_gpu();
    const auto is_spread = [&](std::int64_t width) {
      const Array x = Array::zeros(DType::float32, {1 << 16, width},
                                   target == cuda ? Place::device : Place::host);
      const std::string listing = kernel.inspect(Listing::loops, x);
      return has(listing, "team") || has(listing, "reordered");
    };
    CHECK(!is_spread(8));
    CHECK(is_spread(40));
  });
}

TEST_CASE("on a GPU, a stencil's loads need not wait for its stores") {
  on_cuda(
      [] { CHECK_HAS(Kernel(cuda, slope).inspect(Listing::ptx, iota(9)), "ld.global.nc.f64"); });
}

TEST_CASE("a stencil's loop may have a step that passes over its bound") {
  on_every_target([](Target target) {
    for (const char* header :
         {"int k = -2; k < 4; k += 2", "int k = 2; k > -4; k -= 2", "auto k : prange(-2, 4, 2)"}) {
      const Kernel sum(target, fmt::format("[[stencil]] long f(jitrun::window<long> a) {{ long s = "
                                           "0; for ({}) s += a(k); return s; }}",
                                           header));
      CHECK(to_vector<long>(sum(iota<long>(7)).array()) == std::vector<long>{0, 0, 6, 9, 12, 0, 0});
    }
  });
}

TEST_CASE("a given output gets its border too") {
  on_every_target([](Target target) {
    const Doubles x{1, 2, 4, 8};
    Doubles out(4, -1);
    call(Kernel(target, slope, {{"cval", 7}}), {x}, {.out = out});
    CHECK(out == Doubles{7, 3, 6, 7});
  });
}

TEST_CASE("empty arrays") {
  const Doubles none;
  const View rows(none.data(), {3, 0});
  constexpr const char* greatest = "[[reduce]] double f(double a, double b) { return max(a, b); }";
  on_every_target([&](Target target) {
    CHECK(Kernel(target, gap)(none, 1).array().shape() == Dims{0});
    CHECK(Kernel(target, gap)(rows, none).array().shape() == Dims{3, 0});
    CHECK(values(Kernel(target, row_dot)(rows, none)) == Doubles{0, 0, 0});
    CHECK(Kernel(target, row_dot)(View(none.data(), {0, 3}), Doubles(3)).array().shape() ==
          Dims{0});
    CHECK(Kernel(target, slope)(none).array().shape() == Dims{0});
    CHECK(Kernel(target, "[[stencil(border=wrap)]] double f(auto a) { return a(1, 1); }")(rows)
              .array()
              .shape() == Dims{3, 0});
    CHECK(Kernel(target, add)(none).value<double>() == 0);
    CHECK(Kernel(target, add)(rows).value<double>() == 0);
    CHECK(values(Kernel(target, add, {{"axis", 1}, {"identity", 2}})(rows)) == Doubles{2, 2, 2});
    CHECK(Kernel(target, greatest, {{"axis", 0}})(rows).array().shape() == Dims{0});
    CHECK_FAILS(ArgumentError, Kernel(target, greatest)(none), "'a'", "float64[0]", "identity");
    CHECK_FAILS(ArgumentError, Kernel(target, greatest, {{"axis", 1}})(rows), "float64[3, 0]");
  });
}

TEST_CASE("an identity or a cval takes the result's type") {
  const auto identity = [](const char* source, OptionValue value, auto element) {
    using T = decltype(element);
    return reduce(source, {{"identity", std::move(value)}})(View(&element, {0}))
        .template value<T>();
  };
  constexpr const char* first = "auto f(auto a, auto b) { return a; }";
  CHECK(identity(first, "-inf", 0.0F) == -HUGE_VALF);
  CHECK(identity(first, "0xffffffffffffffff", 0UL) == ~0UL);
  CHECK(identity(first, INT64_MIN, 0L) == INT64_MIN);
  CHECK(identity(first, true, false));
  CHECK(identity(first, {1, -2}, std::complex<float>()) == std::complex<float>(1, -2));
  struct Pair {
    double value;
    int count;
  };
  CHECK(identity("struct P { double v; int n; }; P f(P a, P b) { return a; }", {0.5, -1}, Pair())
            .count == -1);
  CHECK_FAILS(OptionError, identity(first, 0.5, 0), "identity=0.5", "int32");
  CHECK_FAILS(OptionError, identity(first, -1, 0U), "identity=-1", "uint32");
  CHECK_FAILS(OptionError, stencil("int f(auto a) { return a(1); }", {{"cval", "nan"}})(Doubles(3)),
              "cval=nan", "int32");
}

TEST_CASE("other kernels call a form's function on scalars") {
  const std::string forms = fmt::format("{}\n{}\n", gap, add);
  on_every_target([&](Target target) {
    const Kernel kernel(target, forms + R"(
      [[jit]] double f(ndarray<const double> x) {
        double sum = 0;
        for (auto i : prange(x.size())) sum += add(gap(x[i], 2), 10);
        return sum;
      })",
                        {{"entry", "f"}});
    CHECK(kernel(iota(3)).value<double>() == 33);
  });
  on_every_target([&](Target target) {
    Doubles x = iota(3);
    Kernel(target,
           forms +
               "__global__ void k(double* x) { x[threadIdx.x] = add(gap(x[threadIdx.x], 2), 10); }",
           {{"entry", "k"}})
        .launch({.grid = 1, .block = 3}, x);
    CHECK(x == Doubles{12, 11, 10});
  });
  on_every_target([&](Target target) {
    const Module module = load(forms +
                                   "[[stencil]] double f(auto a) { return gap(a(0), a(1)); }\n"
                                   "__global__ void k(double* x) { *x = 1; }",
                               with_target(target));
    CHECK(values(Kernel(module.function("f"))(Doubles{1, 5, 2})) == Doubles{4, 3, 0});
    CHECK(Kernel(module.function("add"))(iota(5)).value<double>() == 10);
  });
}

TEST_CASE("a bad call names the argument, and writes nothing") {
  on_every_target([](Target target) {
    if (target == Target::cuda) need_gpu();
    const Doubles x = iota(6), untouched(6, -1);
    Doubles out = untouched;
    const View wide(x.data(), {2, 3}), tall(x.data(), {3, 2});
    const auto refusal = [&](const char* source, std::vector<Arg> args, const View& given,
                             Options options = {}) {
      const Kernel kernel(target, source, std::move(options));
      return message_of<ArgumentError>([&] { kernel.function.call(args, {.out = given}); });
    };
    CHECK_HAS(refusal(gap, {wide, tall}, out), "'x' is float64[2, 3]", "'y' is float64[3, 2]",
              "broadcast");
    CHECK_HAS(refusal(gap, {wide, 1}, out), "'out' is float64[6]", "[2, 3]");
    CHECK_HAS(refusal(gap, {x}, out), "'y' is missing");
    const std::vector<std::complex<float>> complex(6);
    CHECK_HAS(refusal(gap, {x, complex}, out), "'y'", "from complex64 to float64");
    std::vector<float> narrow(6);
    CHECK_HAS(refusal(gap, {x, x}, narrow), "'out' is float32[6]", "float64");

    const View two(out.data(), {2});
    CHECK_HAS(refusal(row_dot, {wide, tall}, two), "'x' is float64[2, 3]", "'y' is float64[3, 2]",
              "makes n 3");
    CHECK_HAS(refusal(row_dot, {tall, View(x.data(), {2, 2})}, two), "[3, 2]", "[2, 2]",
              "outer dimensions");
    CHECK_HAS(refusal(row_dot, {wide, wide}, out), "'sum' is float64[6]", "[2, 3]");
    CHECK_HAS(refusal(row_dot, {x, narrow}, two), "'y' is float32[6]", "float64");
    CHECK_HAS(refusal(row_dot, {x, 1.0}, two), "'y'", "array");

    CHECK_HAS(refusal(add, {wide}, out, {{"axis", 2}}), "'a' is float64[2, 3]", "axis=2");
    CHECK_HAS(refusal(add, {wide}, two, {{"axis", 0}}), "'out' is float64[2]", "float64[3]");
    CHECK_HAS(refusal(slope, {wide}, out), "'a' is float64[2, 3]", "1 dimension");
    CHECK_HAS(refusal(slope, {x}, two), "'out' is float64[2]", "float64[6]");
    CHECK_HAS(refusal("[[stencil]] double f(auto a, auto b) { return a(0, 0) + b(0, 0); }",
                      {wide, tall}, out),
              "'a' is float64[2, 3]", "'b' is float64[3, 2]");

    const View column(x.data(), {6, 1});
    for (const auto& [given, why] : {std::pair(View(std::as_const(out)), "read-only"),
                                     std::pair(View(out.data(), {6}, {0}), "overlap itself")}) {
      CHECK_HAS(refusal(gap, {x, x}, given), "'out'", why);
      CHECK_HAS(refusal(row_dot, {column, column}, given), "'sum'", why);
      CHECK_HAS(refusal(add, {column}, given, {{"axis", 1}}), "'out'", why);
      CHECK_HAS(refusal(slope, {x}, given), "'out'", why);
    }
    CHECK(out == untouched);
  });
}

TEST_CASE("a layout that is malformed, or does not suit") {
  constexpr const char* source = "void f(ndarray<const int> x, ndarray<int> y) {}";
  for (const char* layout : {"", "n->n", "(n)(n)", "(n,)->(n)", "(n)->(n", "(2n)->(n)", "(-1)->(n)",
                             "(n)->(n)->(n)", "(n?)->(n)"}) {
    CHECK_FAILS(OptionError, guvectorize(source, layout), fmt::format("\"{}\"", layout),
                "malformed");
  }
  const std::vector<int> x(4);
  std::vector<int> y(4);
  CHECK_FAILS(OptionError, guvectorize(source, "(n),(n)->(n)")(x, x), "3 operands", "2 parameters");
  CHECK_FAILS(OptionError, guvectorize(source, "(m,n)->(n)")(x), "'x'", "2 dimensions");
  CHECK_FAILS(ArgumentError, guvectorize(source, "(3)->(3)")(x), "'x' is int32[4]", "4 is not 3");
  CHECK_FAILS(ArgumentError, guvectorize(source, "(n)->(m)")(x), "size m", "'y' must be given");
  CHECK_FAILS(
      ArgumentError,
      guvectorize("void f(int x, ndarray<int> a, ndarray<int> b) {}", "()->(n),(n)")(1, y, y),
      "'b'", "overlaps output 'a'");
}

TEST_CASE("a function that does not suit its form is an error at its line") {
  const Doubles x(3);
  CHECK_FAILS(CompileError, vectorize("\ndouble f(ndarray<double> a) { return 0; }")(x),
              ":2:", "'a'", "guvectorize");
  CHECK_FAILS(CompileError, vectorize("\nvoid f(double a) {}")(x), ":2:", "return a value");
  CHECK_FAILS(CompileError, reduce("\ndouble f(double a) { return a; }")(x), ":2:", "two scalars");
  CHECK_FAILS(CompileError, reduce("\nbool f(double a, double b) { return a < b; }")(x),
              ":2:", "bool");
  CHECK_FAILS(CompileError, stencil("\ndouble f(double a) { return a; }")(x), ":2:", "window");
  constexpr const char* shifted = "double f(auto a, int k) {\n return a(k) + a(2); }";
  CHECK_FAILS(CompileError, stencil(shifted)(x, 1), ":2:", "a(k)", "neighborhood=");
  CHECK_FAILS(CompileError, stencil(shifted, {{"neighborhood", "-1,1"}})(x, 1), ":2:", "a(2)",
              "[-1, 1]");
  CHECK_FAILS(OptionError, stencil(shifted, {{"neighborhood", "[0,2],[0,2]"}})(x, 1), "2 axes",
              "float64[3]");
}

TEST_CASE("options and checks take effect within a form") {
  on_every_target([](Target target) {
    const Kernel checked(target, "[[vectorize]] double f(double x) { assert(x != 57); return x; }");
    CHECK_FAILS(KernelError, checked(iota(100)), "x != 57");
    CHECK(values(checked(iota(3))) == iota(3));
  });
  on_every_target([](Target target) {
    const Kernel checked(target, "[[reduce]] int f(int a, int b) { assert(b != 57); return a; }");
    CHECK_FAILS(KernelError, checked(iota<int>(10'000)), "b != 57");
    CHECK(checked(iota<int>(50)).value<int>() == 0);
  });
  on_every_target([](Target target) {
    const Kernel shifted(
        target, "[[stencil(neighborhood=[[0, 1]])]] double f(auto a, int k) { return a(k); }",
        {{"boundscheck", true}});
    CHECK(values(shifted(iota(3), 1)) == Doubles{1, 2, 0});
    CHECK_FAILS(KernelError, shifted(iota(3), 2), "3");
  });
  on_every_target([](Target target) {
    const Kernel fused(target, "[[vectorize]] double f(double a, double b) { return a * b + C; }",
                       {{"fma", false}, {"defines", "C=-1"}});
    CHECK(values(fused(Doubles{1 + 0x1p-27}, 1 - 0x1p-27)) == Doubles{0});
  });
  on_every_target([](Target target) {
    const Kernel shifted(target,
                         "[[stencil(specialize=[k])]] double f(auto a, int k) { return a(k); }");
    CHECK(values(shifted(iota(4), 1)) == Doubles{1, 2, 3, 0});
    CHECK(values(shifted(iota(4), -2)) == Doubles{0, 0, 0, 1});
  });
  // The drivers themselves pass every check.
  const Doubles ones(30'000, 1);
  for (const Options& checks :
       {Options{{"boundscheck", true}, {"parallel.racecheck", true}}, Options{{"debug", true}}}) {
    for (const int axis : {0, 1}) {
      on_targets({Target::parallel, Target::cuda}, [&](Target target) {
        Options options = checks;
        options.push_back({"axis", axis});
        CHECK(values(Kernel(target, add, options)(View(ones.data(), {150, 200}))) ==
              (axis == 0 ? Doubles(200, 150) : Doubles(150, 200)));
      });
    }
  }
}

TEST_CASE("a stop request") {
  const Doubles x(1 << 20);
  const std::stop_source stop;
  std::stop_source(stop).request_stop();
  on_every_target([&](Target target) {
    CHECK(message_of<Cancelled>(
              [&] { call(Kernel(target, add), {x}, {.stop = stop.get_token()}); }) != "(no error)");
  });
}

TEST_CASE("compile() leaves nothing for the call to compile") {
  const Doubles x(100'000);
  const View rows(x.data(), {1000, 100});
  on_every_target([&](Target target) {
    const Kernel sums(target, "[[reduce(axis=0)]] double f(double a, double b) { return b + a; }");
    CHECK(sums.compile(rows) == Cache::miss);
    CHECK(sums(rows).report().cache == Cache::memory);
    CHECK_HAS(Kernel(target, gap).inspect(Listing::loops, x, 1), "parallel");
  });
}

TEST_CASE("an empty array of one dimension lets compile() choose the shape") {
  const Doubles any;
  CHECK(jit(add, {{"axis", -3}, {"cache", false}}).compile({any}) == Cache::off);
  CHECK(guvectorize("void f(ndarray<const double, 2> x, ndarray<double> y) {}", "(3,n)->(m)")
            .compile({any}) == Cache::miss);
}

TEST_CASE("the fields of a result that is one struct") {
  on_every_target([](Target target) {
    const Kernel kernel(
        target, "struct P { int q, r; }; [[vectorize]] P f(int x) { return {x / 10, x % 10}; }");
    std::string names;
    for (const Field& field : kernel.function.result_fields({42})) names += field.name + " ";
    CHECK(names == "out q r ");
  });
}

TEST_CASE("arrays on the GPU stay there, in order on a stream") {
  on_cuda([] {
    need_gpu();
    const Stream stream = Stream::create();
    const Array x = to_device(iota(1 << 20));
    const auto run = [&](const char* source, std::vector<Arg> args) {
      Result result = Kernel(Target::cuda, source).function.call(args, {.stream = stream});
      CHECK(result.report().bytes_moved == 0);
      return result;
    };
    const Array gaps = run(gap, {x, -1}).array();
    CHECK(gaps.place() == Place::device);
    CHECK(run(add, {run(slope, {gaps}).array()}).value<double>() == 2 * ((1 << 20) - 2));
    CHECK_FAILS(ArgumentError, jit(gap)(x, 1), "'x'", "GPU memory");
  });
}

TEST_CASE("every form's value is on the host, and outlasts the next call") {
  on_cuda([] {
    need_gpu();
    const Doubles numbers{3, 4};
    const Array row = to_device(numbers);
    const Array three = to_device(View(numbers.data(), {}));
    const auto check = [](const char* source, std::vector<Arg> args, double expected,
                          std::vector<Arg> others) {
      const Function function = Kernel(Target::cuda, source).function;
      const Result result = function.call(args);
      CHECK(function.call(others).value<double>() != expected);
      CHECK(result.value<double>() == expected);
      CHECK(result.array().place() == Place::host);
      CHECK(values(result) == Doubles{expected});
    };
    const Array zeros = Array::zeros(DType::float64, {2}, Place::device);
    check(gap, {three, 1}, 2, {three, 3});
    check(row_dot, {row, row}, 25, {row, zeros});
    check(add, {row}, 7, {zeros});
  });
}

TEST_CASE("only what must cross to the GPU does") {
  on_cuda([] {
    const Doubles x(1000);
    CHECK(Kernel(Target::cuda, gap)(x, 1).report().bytes_moved == 16'000);
  });
}

TEST_CASE("the command runs each form") {
  const Scratch folder;
  folder.write("k.cpp", fmt::format("{}\n{}\n{}\n{}\n", gap, row_dot, add, slope));
  on_every_target([&](Target target) {
    if (target == Target::cuda) need_gpu();
    const auto command = [&](std::vector<std::string> words) {
      words.insert(words.begin(),
                   {"run", "k.cpp", "--json", "--target", std::string(name(target)), "--entry"});
      return run_jitrun(words, {}, folder.path());
    };
    const auto output = [&](const char* name, std::vector<std::string> words) {
      const Finished finished = command(std::move(words));
      REQUIRE_MESSAGE(finished.status == 0, finished.err);
      return nlohmann::json::parse(finished.out)["arrays"][name]["values"].get<Doubles>();
    };
    CHECK(output("out", {"gap", "x=arange:2x2", "y=1,5"}) == Doubles{1, 4, 1, 2});
    CHECK(output("out", {"gap", "x=arange:3:int16", "y=0.5", "out=zeros:3"}) ==
          Doubles{0.5, 0.5, 1.5});
    CHECK(output("sum", {"dot", "x=arange:2x3", "y=ones:3"}) == Doubles{3, 12});
    CHECK(output("out", {"add", "a=arange:5"}) == Doubles{10});
    CHECK(output("out", {"add", "a=arange:2x3", "-o", "axis=0"}) == Doubles{3, 5, 7});
    CHECK(output("out", {"slope", "a=1,2,4,8", "-o", "cval=7", "--save", "out=o.npy"}) ==
          Doubles{7, 3, 6, 7});
    CHECK(command({"slope", "a=1,2,4,8", "--expect", "out=o.npy"}).status == 5);
    const Finished clash = command({"gap", "x=ones:3", "y=ones:4"});
    CHECK(clash.status == 2);
    CHECK_HAS(clash.err, "float64[3]", "float64[4]");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
