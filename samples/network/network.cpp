#include "network.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

using jitrun::Array;
using jitrun::DType;
using jitrun::Target;

namespace {

constexpr int smallest_side = 16;  // Two convolutions and poolings leave one pixel of it.

jitrun::Place place_for(Target target) {
  return target == Target::cuda ? jitrun::Place::device : jitrun::Place::host;
}

// A core needs eight sums under way to keep its multipliers busy. A GPU prefers more threads.
int block_for(Target target) { return target == Target::cuda ? 4 : 8; }

// The build puts the kernels beside the program.
jitrun::Module load_kernels(Target target) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::vector<std::string> defines{
      "BLOCK=" + std::to_string(block_for(target)),
      target == Target::cuda ? "GRADIENT_SHARES=2" : "GRADIENT_SHARES=1"};
  return jitrun::load_file(folder / "sample-kernels/network/kernels.cpp",
                           {{"target", target}, {"defines", defines}});
}

}  // namespace

Resident::Resident(Target target, const Examples& examples)
    : images(
          Array::empty(DType::uint8, {examples.count(), examples.shape.size()}, place_for(target))),
      labels(Array::empty(DType::uint8, {examples.count()}, place_for(target))),
      order(Array::empty(DType::int32, {examples.count()}, place_for(target))) {
  std::vector<int> positions(examples.count());
  std::iota(positions.begin(), positions.end(), 0);
  images.copy_from(examples.pixels);
  labels.copy_from(examples.labels);
  order.copy_from(positions);
}

void Resident::shuffle(std::mt19937& random) {  // NOLINT(readability-make-member-function-const)
  std::vector<int> positions(order.size());
  order.copy_to(positions);
  std::ranges::shuffle(positions, random);
  order.copy_from(positions);
}

Network::Network(Target target, DType type, Shape image, int classes, int batch)
    : place_(place_for(target)), type_(type), batch_(batch), module_(load_kernels(target)) {
  if (std::min(image.height, image.width) < smallest_side) {
    throw jitrun::ArgumentError("the images are " + std::to_string(image.height) + " x " +
                                std::to_string(image.width) + ", but the network needs 16 x 16");
  }
  const int block = block_for(target), padded = (batch + block - 1) / block * block;
  images_ = zeros({padded, image.height, image.width, image.channels});
  tally_ = Array::zeros(DType::float64, {padded, 2}, place_);

  add_layer(5, 5, 16, 2);
  add_layer(5, 5, 32, 2);
  add_layer(layers_.back().out.shape()[1], layers_.back().out.shape()[2], 128, 1);
  add_layer(1, 1, classes, 1);
}

Array Network::zeros(const jitrun::Dims& shape) const { return Array::zeros(type_, shape, place_); }

void Network::add_layer(std::int64_t rows, std::int64_t columns, int channels, int pooling) {
  const Array input = layers_.empty() ? images_ : layers_.back().out;
  const jitrun::Dims& in = input.shape();
  const auto for_these_sizes = [&](std::string name) {
    name += "<Sizes<";
    for (const auto size : {in[1], in[2], in[3], rows, columns}) name += std::to_string(size) + ",";
    return module_.function(name + std::to_string(channels) + ">>");
  };
  Layer layer{.convolve = for_these_sizes("convolve"),
              .input_gradient = for_these_sizes("input_gradient"),
              .weight_gradient = for_these_sizes("weight_gradient"),
              .pooling = pooling,
              .in = input};
  if (!layers_.empty()) layer.d_in = layers_.back().d_out;

  const std::int64_t batch = in[0], height = in[1] - rows + 1, width = in[2] - columns + 1;
  layer.sums = zeros({batch, height, width, channels});
  layer.d_sums = zeros(layer.sums.shape());
  layer.out = zeros({batch, height / pooling, width / pooling, channels});
  layer.d_out = zeros(layer.out.shape());

  const std::int64_t taps = rows * columns * in[3];
  layer.weights = zeros({taps + 1, channels});
  layer.velocity = zeros(layer.weights.shape());
  layer.transposed = zeros({channels, taps});

  // Summing within a part and summing the parts should take about as many steps, in little memory.
  // A GPU needs more parts than that to be full.
  const std::int64_t more = place_ == jitrun::Place::device ? 4 : 1;
  const auto balanced = static_cast<std::int64_t>(std::sqrt(batch * height * width));
  const std::int64_t roomy = (1 << 19) / layer.weights.size() + 1;
  const std::int64_t parts =
      std::min({more * balanced, batch * height / 4 + 1, (height > 1 ? more : 1) * roomy});
  layer.parts = zeros({std::bit_floor<std::uint64_t>(parts), taps + 1, channels});

  // He's initialisation: the variance that a ReLU layer passes on unchanged. Biases start at 0.
  std::normal_distribution normal(0.0, std::sqrt(2.0 / static_cast<double>(taps)));
  std::vector<double> weights(layer.weights.size());
  std::generate_n(weights.begin(), taps * channels, [&] { return normal(random_); });
  if (type_ == DType::float64) {
    layer.weights.copy_from(weights);
  } else {
    layer.weights.copy_from(std::vector<float>(weights.begin(), weights.end()));
  }
  layers_.push_back(layer);
}

void Network::forward(const Resident& examples, std::int64_t first) const {
  const Layer& last = layers_.back();
  load_batch_(examples.images, examples.order, first, images_);
  for (const Layer& layer : layers_) {
    layer.convolve(layer.in, layer.weights, layer.sums);
    if (&layer != &last) pool_(layer.sums, layer.pooling, layer.out);
  }
  const auto count = std::min<std::int64_t>(batch_, examples.order.size() - first);
  judge_(last.sums, examples.labels, examples.order, first, count, last.d_sums, tally_);
}

void Network::backward(double rate, double momentum) const {
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    if (layer != layers_.rbegin()) {
      pool_gradient_(layer->sums, layer->pooling, layer->out, layer->d_out, layer->d_sums);
    }
    if (layer + 1 != layers_.rend()) {
      layer->input_gradient(layer->d_sums, layer->weights, layer->transposed, layer->d_in);
    }
    layer->weight_gradient(layer->in, layer->d_sums, layer->parts);
    descend_(layer->parts, rate / batch_, momentum, layer->velocity, layer->weights);
  }
}

Tally Network::take_tally() const {
  std::vector<double> rows(tally_.size());
  tally_.copy_to(rows);
  tally_.copy_from(std::vector<double>(rows.size()));
  Tally total;
  for (std::size_t k = 0; k < rows.size(); k += 2) {
    total.loss += rows[k];
    total.right += rows[k + 1];
  }
  return total;
}
