// Draws the Mandelbrot set.
//
//   jitrun run samples/mandelbrot.cpp image=zeros:512x768x3 --save image=mandelbrot.png
//
// Each pixel loops for as long as its own orbit takes to escape. On a CPU, neighbouring pixels
// still share a SIMD register: a lane that has finished waits for the others.

// How many steps of z = z * z + c leave |z| within 2, up to `limit`.
int escape_time(float c_real, float c_imaginary, int limit) {
  float real = 0, imaginary = 0;
  int steps = 0;
  for (; steps < limit && real * real + imaginary * imaginary <= 4; ++steps) {
    const float next = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next;
  }
  return steps;
}

// `image` is rows x columns x (red, green, blue). It shows `width` of the plane, around (x, y).
[[jit]]
void mandelbrot(ndarray<uint8_t, 3> image, int limit = 256, float x = -0.7f, float y = 0,
                float width = 3.6f) {
  assert(image.shape(2) == 3);
  const int rows = image.shape(0), columns = image.shape(1);
  const float pixel = width / columns;
  for (int row : prange(rows)) {
    for (int column : prange(columns)) {
      const int steps = escape_time(x + (column - columns / 2) * pixel,  //
                                    y - (row - rows / 2) * pixel, limit);
      // From blue through to white, the longer an orbit stays. The set itself is black.
      const int glow = steps < limit ? steps : 0;
      image(row, column, 0) = min(4 * glow, 255);
      image(row, column, 1) = min(8 * glow, 255);
      image(row, column, 2) = min(20 * glow, 255);
    }
  }
}
