// The lower triangle of C = A A^T.
void triangular(ndarray<const float, 2> a, ndarray<float, 2> c) {
  for (int64_t i = 0; i < a.shape(0); ++i) {
    for (int64_t j = 0; j <= i; ++j) {
      float sum = 0;
      for (int64_t k = 0; k < a.shape(1); ++k) sum += a(i, k) * a(j, k);
      c(i, j) = sum;
    }
  }
}
