// The kernel files in samples/. peers/numba_samples.py has the same sizes and checks.
#include <jitrun/jitrun.hpp>

#include <algorithm>
#include <cmath>

#include "bench/probes/harness.h"

namespace bench {
namespace {

using jitrun::Array;
using jitrun::DType;

constexpr int rounds = 5;

jitrun::Function sample(const std::string& file, Arguments arguments) {
  return jitrun::load_file("samples/" + file, {{"target", arguments[0]}}).function();
}

jitrun::Place place_for(const jitrun::Function& function) {
  return function.target() == jitrun::Target::cuda ? jitrun::Place::device : jitrun::Place::host;
}

Samples times(const std::function<void()>& work) {
  return interleave(rounds, {{"time", [&] { return seconds(work); }}});
}

Samples mandelbrot(Arguments arguments) {
  constexpr int rows = 1024, columns = 1536;
  const auto draw = sample("mandelbrot.cpp", arguments);
  const Array image = Array::zeros(DType::uint8, {rows, columns, 3}, place_for(draw));
  Samples samples = times([&] { draw(image).wait(); });

  std::vector<std::uint8_t> bytes(image.size());
  image.copy_to(bytes);
  const double area = std::ranges::count(bytes, 0) / 3.0 * std::pow(3.6 / columns, 2);
  require(area > 1.5 && area < 1.55, "the black pixels cover about the set's area");
  return samples;
}

Samples option_price(Arguments arguments) {
  struct Quote {
    double price, standard_error, closed_form;
  };
  const auto price = sample("option_price.cpp", arguments);
  Quote quote{};
  Samples samples = times([&] { quote = price(2'000'000).value<Quote>(); });
  require(std::abs(quote.price - quote.closed_form) < 4 * quote.standard_error,
          "the price is near the closed form");
  return samples;
}

Samples jacobi(Arguments arguments) {
  struct Convergence {
    int sweeps;
    double change;
  };
  constexpr int side = 512;
  const auto solve = sample("jacobi.cpp", arguments);
  const Array spare = Array::zeros(DType::float64, {side, side}, place_for(solve));
  return times([&] {
    std::vector<double> plate(side * side);
    std::fill_n(plate.begin(), side, 1);
    const jitrun::Result result = solve(jitrun::View(plate.data(), {side, side}), spare, 1e-4);
    require(result.value<Convergence>().sweeps == 2450, "it converges in 2,450 sweeps");
  });
}

Samples matmul(Arguments arguments) {
  constexpr int tile = 16;
  const int n = std::stoi(arguments[1]);
  const auto multiply = sample("matmul.cu", arguments);
  std::vector<float> numbers(n * n);
  for (int i = 0; i < n * n; ++i) numbers[i] = static_cast<float>(i % 7 - 3);
  const Array a = Array::empty(DType::float32, {n, n}, place_for(multiply));
  const Array c = Array::empty(DType::float32, {n, n}, place_for(multiply));
  a.copy_from(numbers);
  const jitrun::LaunchConfig config{.grid = {n / tile, n / tile}, .block = {tile, tile}};
  Samples samples = times([&] { multiply.launch(config, n, n, n, a, a, c).wait(); });

  std::vector<float> product(n * n);
  c.copy_to(product);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) product[i * n + i] -= numbers[i * n + k] * numbers[k * n + i];
    require(product[i * n + i] == 0, "the product's diagonal is right");
  }
  return samples;
}

const Probes sample_probes{{"sample-mandelbrot", mandelbrot},
                           {"sample-option-price", option_price},
                           {"sample-jacobi", jacobi},
                           {"sample-matmul", matmul}};

}  // namespace
}  // namespace bench
