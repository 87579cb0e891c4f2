// y = A x.
void matvec(ndarray<const float, 2> a, ndarray<const float> x, ndarray<float> y) {
  for (int64_t i = 0; i < a.shape(0); ++i) {
    float sum = 0;
    for (int64_t j = 0; j < a.shape(1); ++j) sum += a(i, j) * x[j];
    y[i] = sum;
  }
}
