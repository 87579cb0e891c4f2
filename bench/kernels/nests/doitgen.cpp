// Multiplies each vector along the last axis by a square matrix, in place. None is over 128 long.
void doitgen(ndarray<const float, 2> basis, ndarray<float, 3> a) {
  constexpr int longest = 128;
  const int n = a.shape(2);
  for (int r = 0; r < a.shape(0); ++r) {
    for (int q = 0; q < a.shape(1); ++q) {
      float product[longest];
      for (int p = 0; p < n; ++p) {
        product[p] = 0;
        for (int s = 0; s < n; ++s) product[p] += a(r, q, s) * basis(s, p);
      }
      for (int p = 0; p < n; ++p) a(r, q, p) = product[p];
    }
  }
}
