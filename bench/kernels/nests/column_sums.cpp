void column_sums(ndarray<const float, 2> x, ndarray<float> sums) {
  for (int64_t j = 0; j < x.shape(1); ++j) {
    float sum = 0;
    for (int64_t i = 0; i < x.shape(0); ++i) sum += x(i, j);
    sums[j] = sum;
  }
}
