// The softmax of each row.
void softmax(ndarray<const float, 2> x, ndarray<float, 2> y) {
  for (int64_t i = 0; i < x.shape(0); ++i) {
    float largest = -INFINITY;
    for (int64_t j = 0; j < x.shape(1); ++j) largest = max(largest, x(i, j));
    float sum = 0;
    for (int64_t j = 0; j < x.shape(1); ++j) sum += expf(x(i, j) - largest);
    for (int64_t j = 0; j < x.shape(1); ++j) y(i, j) = expf(x(i, j) - largest) / sum;
  }
}
