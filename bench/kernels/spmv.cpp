// y = A x, for A in compressed sparse rows.
void spmv(ndarray<const int> starts, ndarray<const int> columns, ndarray<const double> values,
          ndarray<const double> x, ndarray<double> y) {
  for (auto row : prange(y.size())) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}
