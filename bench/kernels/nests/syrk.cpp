// The lower triangle of C = alpha A A^T + beta C, with the loops in PolyBench's order.
void syrk(float alpha, float beta, ndarray<const float, 2> a, ndarray<float, 2> c) {
  const int n = a.shape(0), depth = a.shape(1);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) c(i, j) *= beta;
    for (int k = 0; k < depth; ++k)
      for (int j = 0; j <= i; ++j) c(i, j) += alpha * a(i, k) * a(j, k);
  }
}
