// The mean of each inner cell and its four neighbours.
void stencil(ndarray<const double, 2> a, ndarray<double, 2> mean) {
  for (auto i : prange(1, a.shape(0) - 1)) {
    for (auto j : prange(1, a.shape(1) - 1)) {
      mean(i, j) = 0.2 * (a(i, j) + a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1));
    }
  }
}
