// y = A x, for A in compressed sparse rows.
void spmv(ndarray<const int> starts, ndarray<const int> columns, ndarray<const float> values,
          ndarray<const float> x, ndarray<float> y) {
  for (int64_t row = 0; row < y.size(); ++row) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}
