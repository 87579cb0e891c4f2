double dot(ndarray<const double> x, ndarray<const double> y) {
  double sum = 0;
  for (auto i : prange(x.size())) sum += x[i] * y[i];
  return sum;
}
