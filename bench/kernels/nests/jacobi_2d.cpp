// Replaces each interior cell by the mean of five, twice in each step.
void sweep(ndarray<float, 2> from, ndarray<float, 2> to) {
  for (int i = 1; i < from.shape(0) - 1; ++i)
    for (int j = 1; j < from.shape(1) - 1; ++j)
      to(i, j) =
          (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1) + from(i, j)) * 0.2f;
}

void jacobi_2d(int steps, ndarray<float, 2> a, ndarray<float, 2> b) {
  for (int step = 0; step < steps; ++step) {
    sweep(a, b);
    sweep(b, a);
  }
}
