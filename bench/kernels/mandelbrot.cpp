// For each pixel, the steps that its point takes to leave the circle of radius 2.
void mandelbrot(int limit, ndarray<int, 2> counts) {
  const float dx = 3.0f / counts.shape(1), dy = 2.0f / counts.shape(0);
  for (auto row : prange(counts.shape(0))) {
    for (auto column : prange(counts.shape(1))) {
      const float cx = -2.0f + column * dx, cy = -1.0f + row * dy;
      float x = cx, y = cy;
      int steps = 0;
      while (steps < limit && x * x + y * y <= 4.0f) {
        const float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        ++steps;
      }
      counts(row, column) = steps;
    }
  }
}
