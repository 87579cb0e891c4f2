// y = A^T x, for A of m rows and n columns.
void matvec_transposed(int m, int n, const float* a, const float* x, float* y) {
  for (int j = 0; j < n; ++j) {
    float sum = 0;
    for (int i = 0; i < m; ++i) sum += a[i * n + j] * x[i];
    y[j] = sum;
  }
}
