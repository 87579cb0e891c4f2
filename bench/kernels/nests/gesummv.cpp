// y = alpha A x + beta B x. The sums build up in arrays, and `ax` is scratch space.
void gesummv(float alpha, float beta, ndarray<const float, 2> a, ndarray<const float, 2> b,
             ndarray<const float> x, ndarray<float> ax, ndarray<float> y) {
  const int n = x.size();
  for (int i = 0; i < n; ++i) {
    ax[i] = y[i] = 0;
    for (int j = 0; j < n; ++j) {
      ax[i] += a(i, j) * x[j];
      y[i] += b(i, j) * x[j];
    }
    y[i] = alpha * ax[i] + beta * y[i];
  }
}
