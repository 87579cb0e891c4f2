// The threads for mandelbrot.ispc, since ISPC brings none.
extern "C" void mandelbrot_row(int row, int width, int height, int limit, int* counts);

extern "C" void mandelbrot(int width, int height, int limit, int* counts) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < height; ++row) mandelbrot_row(row, width, height, limit, counts);
}
