// The kernels of the sample `shipped`.
#include "window.h"

[[jit]]
void smooth(ndarray<const float> x, ndarray<float> y) {
  for (int64_t i = 0; i < y.size(); ++i) {
    float total = 0;
    for (int k = 0; k < window; ++k) total += x[i + k];
    y[i] = total / window;
  }
}

[[vectorize]]
float decibels(float power) {
  return 10 * std::log10(power);
}

[[reduce]]
float loudest(float a, float b) {
  return max(a, b);
}
