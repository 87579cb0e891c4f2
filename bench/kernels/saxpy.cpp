// saxpy.cu as a parallel loop.
void saxpy(int n, float a, const float* x, float* y) {
  for (auto i : prange(n)) y[i] += a * x[i];
}
