// x += A u and y += A^T v.
void mvt(ndarray<const float, 2> a, ndarray<const float> u, ndarray<const float> v,
         ndarray<float> x, ndarray<float> y) {
  const int n = a.shape(0);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) x[i] += a(i, j) * u[j];
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) y[i] += a(j, i) * v[j];
}
