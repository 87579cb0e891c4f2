// Smooths a line of cells many times. After an even number of steps, the result is in `a`.
void steps(int count, ndarray<float> a, ndarray<float> b) {
  for (int step = 0; step < count; ++step) {
    for (int64_t i = 1; i < a.size() - 1; ++i) b[i] = (a[i - 1] + a[i + 1]) / 2;
    std::swap(a, b);
  }
}
