// The kernel files in samples/, at small sizes.
#include <cmath>
#include <complex>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("samples");

Kernel sample(const std::string& file, Target target, Options options = {}) {
  const auto path = binary_folder() / "sample-kernels" / file;
  return load_file(path, with_target(target, std::move(options))).function();
}

int escape_time(std::complex<float> c, int limit) {
  int steps = 0;
  for (std::complex<float> z; steps < limit && std::norm(z) <= 4; z = z * z + c) ++steps;
  return steps;
}

TEST_CASE("mandelbrot colours each pixel by its orbit in std::complex") {
  constexpr int rows = 41, columns = 64, limit = 50;
  std::vector<std::uint8_t> expected;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int steps = escape_time({-2.5F + column / 16.0F, 1.25F - row / 16.0F}, limit);
      for (const int gain : {4, 8, 20}) expected.push_back(std::min(gain * (steps % limit), 255));
    }
  }
  on_every_target([&](Target target) {
    std::vector<std::uint8_t> image(expected.size(), 7);
    // Near the set's edge, one fused rounding can change a pixel.
    const Kernel draw = sample("mandelbrot.cpp", target, {{"fma", false}});
    draw(View(image.data(), {rows, columns, 3}), limit, -0.5, 0, 4);
    CHECK(image == expected);
  });
}

struct Quote {
  double price, standard_error, closed_form;
};

TEST_CASE("option_price misses the closed form by as much as its standard error says") {
  // Black and Scholes's price, and that for 12 dates by SciPy's quadrature.
  const std::map<int, double> exact{{1, 10.450583572185565}, {12, 5.940200221633544}};
  std::map<int, double> first_price;
  on_every_target([&](Target target) {
    const Kernel price = sample("option_price.cpp", target);
    for (const auto& [dates, value] : exact) {
      constexpr int seeds = 100;
      double sum = 0, squares = 0;
      for (int seed = 0; seed < seeds; ++seed) {
        const auto quote = price(5001, dates, seed).value<Quote>();
        CHECK(std::abs(quote.closed_form - value) < 1e-10);
        const double errors = (quote.price - value) / quote.standard_error;
        sum += errors;
        squares += errors * errors;
      }
      // The errors are standard normal, and each bound is 3.5 of its own standard deviations.
      CHECK(std::abs(sum / seeds) < 0.35);
      CHECK(std::abs(std::sqrt(squares / seeds) - 1) < 0.25);

      const double here = price(5001, dates, 0).value<Quote>().price;
      CHECK(std::abs(here - first_price.emplace(dates, here).first->second) < 1e-10);
    }
  });
}

struct Convergence {
  int sweeps;
  double change;
};

TEST_CASE("jacobi converges to the harmonic function on its edges, and copies its arrays once") {
  // The five-point mean is exact for a harmonic cubic.
  constexpr int rows = 21, columns = 37;
  std::vector<double> exact, edges;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      const double x = j / 36.0, y = i / 36.0;
      exact.push_back(x * x * x - 3 * x * y * y + 1);
      edges.push_back(i % (rows - 1) == 0 || j % (columns - 1) == 0 ? exact.back() : 0);
    }
  }
  on_every_target([&](Target target) {
    const Kernel solve = sample("jacobi.cpp", target);
    std::vector<double> plate = edges, spare(edges.size());
    const View a(plate.data(), {rows, columns}), b(spare.data(), {rows, columns});
    const auto cut_short = solve(a, b, 1e-12, 100).value<Convergence>();
    CHECK(cut_short.sweeps == 100);
    CHECK(cut_short.change > 1e-6);

    const Result result = solve(a, b, 1e-12, 100'000);
    CHECK(result.value<Convergence>().change <= 1e-12);
    CHECK(result.value<Convergence>().sweeps < 4000);
    CHECK(std::ranges::equal(plate, exact, [](double p, double q) { return fabs(p - q) < 1e-9; }));
    const int each_once_each_way = 4 * rows * columns * sizeof(double);
    CHECK(result.report().bytes_moved == (target == Target::cuda ? each_once_each_way : 0));
  });
}

TEST_CASE("matmul is the plain product, at sizes that no tile divides") {
  constexpr int m = 37, n = 53, k = 41;
  // Small whole numbers, whose products and sums are exact.
  std::vector<float> a = iota<float>(m * k), b = iota<float>(k * n), expected(m * n);
  for (float& x : a) x = std::fmod(x, 7.0F) - 3;
  for (float& x : b) x = std::fmod(x, 11.0F) - 5;
  for (int i = 0; i < m * n; ++i) {
    for (int p = 0; p < k; ++p) expected[i] += a[i / n * k + p] * b[p * n + i % n];
  }
  on_every_target([&](Target target) {
    for (const int tile : {16, 32}) {
      std::vector<float> c(m * n, -1);
      sample("matmul.cu", target, {{"defines", fmt::format("TILE={}", tile)}})
          .launch({.grid = {n / tile + 1, m / tile + 1}, .block = {tile, tile}}, m, n, k, a, b, c);
      CHECK(c == expected);
    }
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
