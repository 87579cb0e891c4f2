// Slides a filter along a signal, with no padding.
void conv1d(ndarray<const float> x, ndarray<const float> filter, ndarray<float> y) {
  for (int64_t i = 0; i < y.size(); ++i) {
    float sum = 0;
    for (int64_t k = 0; k < filter.size(); ++k) sum += x[i + k] * filter[k];
    y[i] = sum;
  }
}
