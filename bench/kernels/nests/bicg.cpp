// The two products of a biconjugate gradient step, q = A p and s = A^T r, in one pass.
void bicg(ndarray<const float, 2> a, ndarray<const float> p, ndarray<const float> r,
          ndarray<float> q, ndarray<float> s) {
  const int rows = a.shape(0), columns = a.shape(1);
  for (int j = 0; j < columns; ++j) s[j] = 0;
  for (int i = 0; i < rows; ++i) {
    float dot = 0;
    for (int j = 0; j < columns; ++j) {
      dot += a(i, j) * p[j];
      s[j] += a(i, j) * r[i];
    }
    q[i] = dot;
  }
}
