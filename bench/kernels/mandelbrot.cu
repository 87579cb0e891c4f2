// For each pixel, the steps that its point takes to leave the circle of radius 2.
__global__ void mandelbrot(int width, int height, int limit, int* counts) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  const float cx = -2.0f + column * (3.0f / width), cy = -1.0f + row * (2.0f / height);
  float x = cx, y = cy;
  int steps = 0;
  while (steps < limit && x * x + y * y <= 4.0f) {
    const float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    ++steps;
  }
  counts[row * width + column] = steps;
}
