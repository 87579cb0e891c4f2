// C = A B^T.
void matmul_transposed(ndarray<const float, 2> a, ndarray<const float, 2> b, ndarray<float, 2> c) {
  for (int64_t i = 0; i < c.shape(0); ++i) {
    for (int64_t j = 0; j < c.shape(1); ++j) {
      float sum = 0;
      for (int64_t k = 0; k < a.shape(1); ++k) sum += a(i, k) * b(j, k);
      c(i, j) = sum;
    }
  }
}
