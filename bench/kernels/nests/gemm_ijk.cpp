// C = alpha A B + beta C, summed straight into each element.
void gemm_ijk(float alpha, float beta, ndarray<const float, 2> a, ndarray<const float, 2> b,
              ndarray<float, 2> c) {
  for (int i = 0; i < c.shape(0); ++i) {
    for (int j = 0; j < c.shape(1); ++j) {
      c(i, j) *= beta;
      for (int k = 0; k < a.shape(1); ++k) c(i, j) += alpha * a(i, k) * b(k, j);
    }
  }
}
