// C[n] = A[n] B[n].
void matmul_batched(ndarray<const float, 3> a, ndarray<const float, 3> b, ndarray<float, 3> c) {
  for (auto n : prange(c.shape(0))) {
    for (auto i : prange(c.shape(1))) {
      for (auto j : prange(c.shape(2))) {
        float sum = 0;
        for (int64_t k = 0; k < a.shape(2); ++k) sum += a(n, i, k) * b(n, k, j);
        c(n, i, j) = sum;
      }
    }
  }
}
