void transpose(ndarray<const float, 2> a, ndarray<float, 2> b) {
  for (int64_t i = 0; i < a.shape(0); ++i)
    for (int64_t j = 0; j < a.shape(1); ++j) b(j, i) = a(i, j);
}
