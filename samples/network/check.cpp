#include "check.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "network.h"

namespace {

using Numbers = std::vector<double>;

// Sizes that nothing divides: pooling drops a row, and the batch is padded.
constexpr Shape image{21, 24, 3};
constexpr int classes = 7, batch = 5;

Examples random_examples() {
  Examples examples{image, std::vector<std::uint8_t>(batch * image.size()), {0, 6, 3, 3, 1}};
  std::ranges::generate(examples.pixels, std::mt19937(1));
  return examples;
}

Numbers read(const jitrun::Array& array) {
  Numbers numbers(array.size());
  array.copy_to(numbers);
  return numbers;
}

// One output of a convolution, by its definition.
double filter(const Layer& layer, const Numbers& weights, const Numbers& in, int y, int x, int c) {
  const jitrun::Dims &from = layer.in.shape(), &to = layer.sums.shape();
  double sum = 0;
  int tap = 0;
  for (int row = y; row <= y + from[1] - to[1]; ++row) {
    for (int column = x; column <= x + from[2] - to[2]; ++column) {
      for (int channel = 0; channel < from[3]; ++channel, ++tap) {
        sum += weights[tap * to[3] + c] * in[(row * from[2] + column) * from[3] + channel];
      }
    }
  }
  return sum + weights[tap * to[3] + c];
}

Numbers pooled_filters(const Layer& layer, const Numbers& in) {
  const Numbers weights = read(layer.weights);
  const jitrun::Dims& to = layer.out.shape();
  Numbers out(to[1] * to[2] * to[3], -HUGE_VAL);
  for (int y = 0; y < to[1] * layer.pooling; ++y) {
    for (int x = 0; x < to[2] * layer.pooling; ++x) {
      for (int c = 0; c < to[3]; ++c) {
        double& cell = out[(y / layer.pooling * to[2] + x / layer.pooling) * to[3] + c];
        cell = std::max(cell, filter(layer, weights, in, y, x, c));
      }
    }
  }
  return out;
}

double reference_loss(const std::vector<Layer>& layers, const Examples& examples) {
  double loss = 0;
  for (int n = 0; n < batch; ++n) {
    Numbers values(image.size());
    for (int i = 0; i < image.size(); ++i) {
      values[i] = examples.pixels[n * image.size() + i] / 128.0 - 1;
    }
    for (const Layer& layer : layers) {
      values = pooled_filters(layer, values);
      if (&layer == &layers.back()) break;
      for (double& value : values) value = std::max(value, 0.0);
    }
    double total = 0;
    for (const double score : values) total += std::exp(score);
    loss -= std::log(std::exp(values[examples.labels[n]]) / total);
  }
  return loss;
}

// Along a random direction, a wrong gradient for any one weight changes the slope.
template <class Loss>
double slope_error(const Layer& layer, std::mt19937& random, const Loss& loss) {
  constexpr double step = 1e-8;  // So short that it is unlikely to cross a ReLU's corner.
  const Numbers weights = read(layer.weights), gradient = read(layer.velocity);
  Numbers above = weights, below = weights;
  double slope = 0, squares = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double direction = std::uniform_real_distribution(-1.0, 1.0)(random);
    above[k] += step * direction;
    below[k] -= step * direction;
    slope += gradient[k] * direction;
    squares += gradient[k] * gradient[k];
  }
  layer.weights.copy_from(above);
  const double high = loss();
  layer.weights.copy_from(below);
  const double low = loss();
  layer.weights.copy_from(weights);
  return std::abs((high - low) / (2 * step) - slope) / std::sqrt(squares);
}

}  // namespace

bool check_gradient(jitrun::Target target) {
  const Network network(target, jitrun::DType::float64, image, classes, batch);
  const Examples examples = random_examples();
  const Resident resident(target, examples);
  const auto loss = [&] {
    network.forward(resident, 0);
    return network.take_tally().loss;
  };
  loss();
  network.backward(0.001, 0);  // Moves the biases off 0, so that they count.

  const double loss_error = std::abs(loss() / reference_loss(network.layers(), examples) - 1);
  bool right = loss_error < 1e-12;
  std::printf("%s: relative errors: loss %.0e, gradients", name(target).data(), loss_error);

  network.backward(0, 0);  // Leaves the gradient in each layer's velocity.
  std::mt19937 random(2);
  for (const Layer& layer : network.layers()) {
    const double error = slope_error(layer, random, loss);
    right &= error < 1e-6;
    std::printf(" %.0e", error);
  }
  std::puts(right ? ": right" : ": WRONG");
  return right;
}
