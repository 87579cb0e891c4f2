// The Laplacian of a grid's interior.
void stencil(ndarray<const float, 2> a, ndarray<float, 2> b) {
  for (int64_t i = 1; i < a.shape(0) - 1; ++i)
    for (int64_t j = 1; j < a.shape(1) - 1; ++j)
      b(i, j) = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1) - 4 * a(i, j);
}
