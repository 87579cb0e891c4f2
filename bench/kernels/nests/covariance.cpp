// The covariance of each pair of columns. `mean` and `centred` are scratch space.
void covariance(ndarray<const float, 2> x, ndarray<float> mean, ndarray<float, 2> centred,
                ndarray<float, 2> out) {
  const int rows = x.shape(0), columns = x.shape(1);
  for (int j = 0; j < columns; ++j) {
    mean[j] = 0;
    for (int i = 0; i < rows; ++i) mean[j] += x(i, j);
    mean[j] /= rows;
  }
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) centred(i, j) = x(i, j) - mean[j];
  for (auto p : prange(columns)) {
    for (int q = p; q < columns; ++q) {
      float sum = 0;
      for (int i = 0; i < rows; ++i) sum += centred(i, p) * centred(i, q);
      out(p, q) = out(q, p) = sum / (rows - 1);
    }
  }
}
