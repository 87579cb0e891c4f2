// c = a b, as a textbook has it.
void matmul(ndarray<const double, 2> a, ndarray<const double, 2> b, ndarray<double, 2> c) {
  for (auto i : prange(c.shape(0))) {
    for (auto j : prange(c.shape(1))) {
      double sum = 0;
      for (int64_t k = 0; k < a.shape(1); ++k) sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
  }
}
