// Gives each column a mean of 0 and a variance of 1.
void batch_norm(ndarray<const float, 2> x, ndarray<float, 2> y) {
  const int64_t n = x.shape(0);
  for (int64_t j = 0; j < x.shape(1); ++j) {
    float mean = 0;
    for (int64_t i = 0; i < n; ++i) mean += x(i, j);
    mean /= n;
    float variance = 0;
    for (int64_t i = 0; i < n; ++i) variance += (x(i, j) - mean) * (x(i, j) - mean);
    const float scale = 1 / sqrtf(variance / n + 1e-5f);
    for (int64_t i = 0; i < n; ++i) y(i, j) = (x(i, j) - mean) * scale;
  }
}
