// C = alpha A B + beta C, with the loops in PolyBench's order.
void gemm_ikj(float alpha, float beta, ndarray<const float, 2> a, ndarray<const float, 2> b,
              ndarray<float, 2> c) {
  const int rows = c.shape(0), columns = c.shape(1), depth = a.shape(1);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) c[i][j] *= beta;
    for (int k = 0; k < depth; ++k)
      for (int j = 0; j < columns; ++j) c[i][j] += alpha * a[i][k] * b[k][j];
  }
}
