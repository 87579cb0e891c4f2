// The distance from each of m points to each of n others, in d dimensions.
void distances(int m, int n, int d, const float* a, const float* b, float* out) {
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < d; ++k) {
        const float gap = a[i * d + k] - b[j * d + k];
        sum += gap * gap;
      }
      out[i * n + j] = sqrtf(sum);
    }
  }
}
