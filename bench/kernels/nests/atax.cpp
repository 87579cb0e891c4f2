// y = A^T (A x), in one pass over the rows. Every row adds to all of y.
void atax(ndarray<const float, 2> a, ndarray<const float> x, ndarray<float> y) {
  const int rows = a.shape(0), columns = a.shape(1);
  for (int j = 0; j < columns; ++j) y[j] = 0;
  for (int i = 0; i < rows; ++i) {
    float dot = 0;
    for (int j = 0; j < columns; ++j) dot += a(i, j) * x[j];
    for (int j = 0; j < columns; ++j) y[j] += a(i, j) * dot;
  }
}
