// One row of kernels/mandelbrot.cpp. mandelbrot_rows.cpp shares the rows among threads.
export void mandelbrot_row(uniform int row, uniform int width, uniform int height,
                           uniform int limit, uniform int counts[]) {
  const uniform float dx = 3.0f / width, dy = 2.0f / height;
  foreach (column = 0 ... width) {
    const float cx = -2.0f + column * dx, cy = -1.0f + row * dy;
    float x = cx, y = cy;
    int steps;
    for (steps = 0; steps < limit; ++steps) {
      if (x * x + y * y > 4.0f) break;
      // Lanes that have left no longer need x and y, so ISPC is spared the work of keeping them.
      unmasked {
        const float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
      }
    }
    counts[row * width + column] = steps;
  }
}
