// Every step of training a convolutional network, for any target and for float or double.
//
// Images are contiguous, and indexed (example, y, x, channel). Channels come last so that
// neighbouring SIMD lanes and GPU threads, which take neighbouring channels, touch neighbouring
// memory. A dense layer is a convolution whose filter covers its whole input, so three kernels do
// nearly all the arithmetic.
//
// A layer's weights are a matrix with a column for each output channel. It has a row for each tap,
// which is one (y, x, input channel) of the filter, and then a row of biases.

// One iteration keeps this many sums in registers, and uses each number that it loads for them all.
// The host defines BLOCK, and rounds a batch up to a multiple of it.
constexpr int block = BLOCK;

// Those three kernels are compiled for each layer's sizes, once the host has read the images. Most
// addresses are then a constant away from another, and cost neither registers nor arithmetic.
template <int Height, int Width, int Inputs, int Rows, int Columns, int Outputs>
struct Sizes {
  static constexpr int inputs = Inputs, outputs = Outputs;  // Channels.
  static constexpr int rows = Rows, columns = Columns;      // The filter's.
  static constexpr int span = Columns * Inputs, taps = Rows * span;
  static constexpr int height = Height - Rows + 1, width = Width - Columns + 1;  // The output's.
  // The numbers in a line of the input, in a whole input, and in a whole output.
  static constexpr int line = Width * Inputs, in = Height * line, out = height * width * Outputs;
};

// Fills `batch` with the images that `order` lists from `first` on, scaled to about [-1, 1].
template <class T>
[[jit]] void load_batch(ndarray<const uint8_t, 2> images, ndarray<const int> order, int64_t first,
                        ndarray<T, 4> batch) {
  for (auto n : prange(batch.shape(0))) {
    for (auto i : prange(images.shape(1))) {
      const int example = order[min(first + n, order.size() - 1)];
      batch[n].data()[i] = images(example, i) * T(1.0 / 128) - 1;
    }
  }
}

template <class S, class T>
[[jit]] void convolve(ndarray<const T, 4> in, ndarray<const T, 2> weights, ndarray<T, 4> out) {
  for (auto n : prange(0, out.shape(0), block)) {
    for (auto y : prange(S::height)) {
      for (auto x : prange(S::width)) {
        for (auto c : prange(S::outputs)) {
          const T *corner = &in(n, y, x, 0), *filter = &weights(0, c);
          T sum[block];
          for (T& each : sum) each = filter[S::taps * S::outputs];
          for (int row = 0; row < S::rows; ++row) {
            for (int k = 0; k < S::span; ++k) {
              const T weight = filter[(row * S::span + k) * S::outputs];
              for (int j = 0; j < block; ++j) {
                sum[j] += weight * corner[j * S::in + row * S::line + k];
              }
            }
          }
          for (int j = 0; j < block; ++j) out(n + j, y, x, c) = sum[j];
        }
      }
    }
  }
}

// The largest of each `side` x `side` square, or 0 if that is more: max pooling and ReLU at once.
template <class T>
[[jit(specialize = ["side"])]] void pool(ndarray<const T, 4> in, int side, ndarray<T, 4> out) {
  for (auto n : prange(out.shape(0))) {
    for (auto y : prange(out.shape(1))) {
      for (auto x : prange(out.shape(2))) {
        for (auto c : prange(out.shape(3))) {
          T largest = 0;
          for (int k = 0; k < side * side; ++k) {
            largest = max(largest, in(n, y * side + k / side, x * side + k % side, c));
          }
          out(n, y, x, c) = largest;
        }
      }
    }
  }
}

// The cross-entropy of the scores' softmax, and its gradient. Each example adds its loss, and 1 if
// it is classed rightly, to its own row of `tally`, so the host need not wait for a total.
template <class T>
[[jit]] void judge(ndarray<const T, 4> scores, ndarray<const uint8_t> labels,
                   ndarray<const int> order, int64_t first, int count, ndarray<T, 4> d_scores,
                   ndarray<double, 2> tally) {
  const int classes = scores.shape(3);
  for (auto n : prange(scores.shape(0))) {
    const ndarray<const T> score = scores[n][0][0];
    const ndarray<T> d_score = d_scores[n][0][0];
    if (n >= count) {  // This only pads the batch.
      for (int c = 0; c < classes; ++c) d_score[c] = 0;
      continue;
    }
    int best = 0;
    for (int c = 1; c < classes; ++c) best = score[c] > score[best] ? c : best;
    T total = 0;
    for (int c = 0; c < classes; ++c) total += exp(score[c] - score[best]);

    const int label = labels[order[first + n]];
    for (int c = 0; c < classes; ++c) {
      d_score[c] = exp(score[c] - score[best]) / total - (c == label);
    }
    tally(n, 0) += log(total) + score[best] - score[label];
    tally(n, 1) += best == label;
  }
}

// Sends each pooled value's gradient back to the first element that gave that value.
template <class T>
[[jit(specialize = ["side"])]] void pool_gradient(ndarray<const T, 4> in, int side,
                                                  ndarray<const T, 4> out,
                                                  ndarray<const T, 4> d_out, ndarray<T, 4> d_in) {
  for (auto n : prange(out.shape(0))) {
    for (auto y : prange(out.shape(1))) {
      for (auto x : prange(out.shape(2))) {
        for (auto c : prange(out.shape(3))) {
          const T largest = out(n, y, x, c);
          T unclaimed = largest > 0 ? d_out(n, y, x, c) : 0;
          for (int k = 0; k < side * side; ++k) {
            const int64_t from_y = y * side + k / side, from_x = x * side + k % side;
            const T claimed = in(n, from_y, from_x, c) == largest ? unclaimed : 0;
            d_in(n, from_y, from_x, c) = claimed;
            unclaimed -= claimed;
          }
        }
      }
    }
  }
}

template <class S, class T>
[[jit]] void input_gradient(ndarray<const T, 4> d_out, ndarray<const T, 2> weights,
                            ndarray<T, 2> transposed, ndarray<T, 4> d_in) {
  // Here neighbours take neighbouring input channels, so the weights are turned to suit them.
  for (auto c : prange(transposed.shape(0))) {
    for (auto tap : prange(transposed.shape(1))) transposed(c, tap) = weights(tap, c);
  }

  // Few channels and long sums leave a GPU short of threads, so there each takes fewer examples.
  constexpr int examples = block / GRADIENT_SHARES;
  for (auto n : prange(0, d_in.shape(0), examples)) {
    for (int y : prange(S::height + S::rows - 1)) {
      for (int x : prange(S::width + S::columns - 1)) {
        for (auto channel : prange(S::inputs)) {
          T sum[examples] = {};
          for (int row = max(0, y - S::height + 1); row <= min(S::rows - 1, y); ++row) {
            for (int column = max(0, x - S::width + 1); column <= min(S::columns - 1, x);
                 ++column) {
              const T* tap = &transposed(0, row * S::span + column * S::inputs + channel);
              const T* d = &d_out(n, y - row, x - column, 0);
              for (int c = 0; c < S::outputs; ++c) {
                for (int j = 0; j < examples; ++j) sum[j] += tap[c * S::taps] * d[j * S::out + c];
              }
            }
          }
          for (int j = 0; j < examples; ++j) d_in(n + j, y, x, channel) = sum[j];
        }
      }
    }
  }
}

// A filter has too few weights to fill a GPU, so the output's lines are dealt out to several parts,
// each with a gradient of its own. Unlike atomics, that gives the same bits on every run.
template <class S, class T>
[[jit]] void weight_gradient(ndarray<const T, 4> in, ndarray<const T, 4> d_out,
                             ndarray<T, 3> parts) {
  // An iteration takes a run of taps in one row of the filter. The last two runs may overlap.
  constexpr int run = S::span < block ? S::span : block;
  for (auto part : prange(parts.shape(0))) {
    for (int row : prange(S::rows)) {
      for (int own : prange(0, S::span, run)) {
        for (auto c : prange(S::outputs)) {
          const int first = min(own, S::span - run);
          T sum[run] = {}, bias = 0;
          for (int line = part; line < in.shape(0) * S::height; line += parts.shape(0)) {
            const int n = line / S::height, y = line % S::height;
            const T *pixels = &in(n, y + row, 0, 0) + first, *d = &d_out(n, y, 0, c);
            for (int x = 0; x < S::width; ++x) {
              const T change = d[x * S::outputs];
              for (int j = 0; j < run; ++j) sum[j] += change * pixels[x * S::inputs + j];
              bias += change;
            }
          }
          for (int j = 0; j < run; ++j) {
            if (first + j >= own) parts(part, row * S::span + first + j, c) = sum[j];
          }
          if (row == 0 && own == 0) parts(part, S::taps, c) = bias;
        }
      }
    }
  }
}

// One step of gradient descent with momentum.
template <class T>
[[jit]] void descend(ndarray<const T, 3> parts, T rate, T momentum, ndarray<T, 2> velocity,
                     ndarray<T, 2> weights) {
  for (auto i : prange(weights.size())) {
    T speed = momentum * velocity.data()[i];
    for (int64_t part = 0; part < parts.shape(0); ++part) speed += parts[part].data()[i];
    velocity.data()[i] = speed;
    weights.data()[i] -= rate * speed;
  }
}
