// The network's arrays, and the order in which the kernels run over them.
#pragma once

#include <jitrun/jitrun.hpp>

#include <random>

#include "dataset.h"

/// Examples where a target's kernels read them, and the order to take them in.
struct Resident {
  Resident(jitrun::Target target, const Examples& examples);
  void shuffle(std::mt19937& random);

  jitrun::Array images, labels, order;
};

/// A convolution and then, but for the last layer, max pooling and ReLU.
struct Layer {
  jitrun::Function convolve, input_gradient, weight_gradient;  ///< Compiled for its sizes.
  int pooling = 1;
  jitrun::Array weights, velocity;
  jitrun::Array in, sums, out;
  jitrun::Array d_in, d_sums, d_out;  ///< The loss's gradients.
  jitrun::Array parts, transposed;    ///< The kernels' working space.
};

/// Sums over examples.
struct Tally {
  double loss = 0, right = 0;
};

/// Two 5 x 5 convolutions of 16 and 32 channels, each pooled 2 x 2, and two dense layers.
/// No call but take_tally() waits for a GPU.
class Network {
 public:
  /// The weights start the same on every target. `type` is float32 or float64.
  Network(jitrun::Target target, jitrun::DType type, Shape image, int classes, int batch);

  /// Classes a batch, from position `first` of the examples' order, and adds it to the tally.
  void forward(const Resident& examples, std::int64_t first) const;
  /// Adds the gradient of that batch's total loss to `momentum` times each layer's velocity, and
  /// moves its weights by `rate` times that, over the batch's size.
  void backward(double rate, double momentum) const;
  /// Returns the tally, and starts a new one.
  Tally take_tally() const;

  const std::vector<Layer>& layers() const { return layers_; }
  std::string device() const { return judge_.device(); }

 private:
  jitrun::Array zeros(const jitrun::Dims& shape) const;
  void add_layer(std::int64_t rows, std::int64_t columns, int channels, int pooling);

  jitrun::Place place_;
  jitrun::DType type_;
  int batch_;
  jitrun::Module module_;
  jitrun::Function load_batch_ = module_.function("load_batch");
  jitrun::Function pool_ = module_.function("pool");
  jitrun::Function judge_ = module_.function("judge");
  jitrun::Function pool_gradient_ = module_.function("pool_gradient");
  jitrun::Function descend_ = module_.function("descend");
  jitrun::Array images_, tally_;
  std::vector<Layer> layers_;
  std::mt19937 random_;
};
