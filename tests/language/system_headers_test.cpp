// The option system_headers: the machine's own standard library, and libraries that need it.
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("system_headers");

Function with_system(const char* source, Options options = {}) {
  options.emplace_back("system_headers", true);
  return jit(source, options);
}

void require_header(const char* path) {
  if (!std::filesystem::exists(path)) skip(fmt::format("there is no {}", path));
}

TEST_CASE("containers, strings and handlers") {
  const Function f = with_system(R"(
    #include <map>
    #include <stdexcept>
    #include <string>
    #include <vector>
    long f(ndarray<const int> x) {
      std::map<std::string, std::vector<int>> groups;
      for (int v : x) groups[std::to_string(v % 3)].push_back(v);
      try {
        return groups.at("7").size();
      } catch (const std::out_of_range&) {
        return groups["1"].size() * 100 + groups["2"].back();
      }
    })");
  CHECK(f(iota<int>(10)).value<long>() == 308);
}

TEST_CASE("an exception or an assertion is a KernelError, from any thread") {
  const Function f = with_system(R"(
    #include <cassert>
    #include <stdexcept>
    #include <vector>
    void f(ndarray<int> x, int how) {
      for (auto i : prange(x.size())) {
        std::vector<int> v(3);
        if (i == 90'000 && how == 0) throw std::domain_error("too far");
        if (i == 90'000 && how == 1) throw 1;
        assert(i < 90'000 || how != 2);
        try { x[i + (how == 3)] = v.at(i); } catch (const std::out_of_range&) {}
        x[i + (how == 3)] = 1;
      }
    })",
                                 {{"target", "parallel"}, {"boundscheck", true}});
  std::vector<int> x(100'000);
  CHECK_FAILS(KernelError, f(x, 0), "uncaught exception: too far");
  CHECK_FAILS(KernelError, f(x, 1), "uncaught exception");
  CHECK_FAILS(KernelError, f(x, 2), "assertion failed");
  CHECK_FAILS(KernelError, f(x, 3), "100000");
}

TEST_CASE("plain loops are proven through the system's math, and no further") {
  const Function f = with_system(R"(
    #include <complex>
    #include <cstdlib>
    #define EACH(i, a) for (long i = 0; i < a.size(); ++i)
    float f(ndarray<float> x, ndarray<std::complex<double>> z) {
      float top = 0;
      EACH(i, x) top = std::max(top, std::sqrt(x[i]) + std::fabs(x[i]));
      EACH(i, z) z[i] = std::conj(z[i]) * 2.0;
      EACH(i, x) x[i] = rand();
      return top;
    })",
                                 {{"target", "parallel"}});
  std::vector<float> x{4, 9, 1};
  std::vector<std::complex<double>> z{{1, 2}};
  const std::string loops = f.inspect(Listing::loops, {x, z});
  CHECK_HAS(loops, ":7:7: parallel", ":8:7: parallel", ":9:7: serial", "rand");
  CHECK(f(x, z).value<float>() == 12);
  CHECK(z[0] == std::complex<double>(2, -4));
}

TEST_CASE("Eigen") {
  require_header("/usr/include/eigen3/Eigen/Dense");
  const Function f = jit(R"(
    #include <Eigen/Dense>
    [[jit(target="parallel", system_headers=true, include_dirs=["/usr/include/eigen3"])]]
    double solve(ndarray<double, 2> b) {
      for (auto i : prange(b.shape(0))) {
        const Eigen::Matrix2d a{{2, 1}, {1, 3}};
        Eigen::Map<Eigen::Vector2d> row(&b(i, 0));
        row = a.inverse() * row;
      }
      const Eigen::MatrixXd m = Eigen::MatrixXd::Identity(20, 20) * 2;
      return (m * m).trace() + m.row(b.size())[0];
    })");
  std::vector<double> b(2000, 5);
  CHECK(f(View(b.data(), {3, 2})).value<double>() == 80);
  CHECK(b[4] == doctest::Approx(2));
  CHECK(b[5] == doctest::Approx(1));
  CHECK_FAILS(KernelError, f(View(b.data(), {1000, 2})), "/usr/include/eigen3/Eigen/src");
}

TEST_CASE("Boost.Math") {
  require_header("/usr/include/boost/math/special_functions/gamma.hpp");
  const Function f = with_system(R"(
    #include <boost/math/special_functions/gamma.hpp>
    [[vectorize(target="parallel")]] double f(double x) { return boost::math::gamma_p(1.0, x); })");
  CHECK(to_vector<double>(f(std::vector{2.0}).array())[0] == doctest::Approx(1 - std::exp(-2)));
  CHECK_FAILS(KernelError, f(std::vector{-1.0}), "gamma_p");
}

TEST_CASE("intrinsics") {
  const Function f = with_system(R"(
    #include <immintrin.h>
    void f(float* x, long n) {
      for (auto i : prange(n / 4)) _mm_storeu_ps(x + 4 * i, _mm_sqrt_ps(_mm_loadu_ps(x + 4 * i)));
    })",
                                 {{"target", "parallel"}});
  std::vector<float> x(4000, 9);
  f(x, 4000);
  CHECK(x == std::vector<float>(4000, 3));
}

TEST_CASE("libstdc++'s tuple is a result, in its written order") {
  const std::vector<Field> fields =
      with_system("#include <tuple>\nauto f() { return std::tuple(short(1), 2.5); }")
          .result_fields({});
  REQUIRE(fields.size() == 2);
  CHECK(fields[0].dtype == DType::int16);
  CHECK(fields[1].dtype == DType::float64);
}

TEST_CASE("the option is for the CPU, and the error without it names it") {
  CHECK_FAILS(OptionError, with_system("void f() {}", {{"target", "cuda"}}), "system_headers");
  CHECK_FAILS(CompileError, jit("#include <vector>\nvoid f() {}")(), "system_headers=true");
}

}  // namespace
}  // namespace jitrun::test
