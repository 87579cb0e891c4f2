// Dense and sparse linear algebra. Matrices are row-major; products are (m x k) times (k x n).
#include <cuda_runtime.h>

#define TILE 16

extern "C" __global__ void strided_saxpy(size_t n, float a, const float* __restrict__ x,
                                         float* __restrict__ y) {
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    y[i] = fmaf(a, __ldg(x + i), y[i]);
  }
}

__global__ void plain_product(const float* a, const float* b, float* c, int m, int n, int k) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

__global__ void tiled_product(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int base = 0; base < k; base += TILE) {
    as[ty][tx] = row < m && base + tx < k ? a[row * k + base + tx] : 0.f;
    bs[ty][tx] = col < n && base + ty < k ? b[(base + ty) * n + col] : 0.f;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE; ++i) sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// A block of 64 threads makes 32 x 32 results, each thread 4 x 4. Sizes are multiples of 32.
__global__ void __launch_bounds__(64, 2)
    register_product(const float* a, const float* b, float* c, int n, int k) {
  constexpr int side = 32, depth = 8, part = 4;
  __shared__ __align__(16) float as[depth][side];
  __shared__ __align__(16) float bs[depth][side];
  const int t = threadIdx.x, tx = t % 8, ty = t / 8;
  a += blockIdx.y * side * k;
  b += blockIdx.x * side;
  c += blockIdx.y * side * n + blockIdx.x * side;
  float sums[part][part] = {};
  for (int base = 0; base < k; base += depth) {
    const float4 v = *reinterpret_cast<const float4*>(&a[t / 2 * k + base + t % 2 * 4]);
    as[t % 2 * 4 + 0][t / 2] = v.x;
    as[t % 2 * 4 + 1][t / 2] = v.y;
    as[t % 2 * 4 + 2][t / 2] = v.z;
    as[t % 2 * 4 + 3][t / 2] = v.w;
    reinterpret_cast<float4*>(bs[ty])[tx] =
        reinterpret_cast<const float4*>(b + (base + ty) * n)[tx];
    __syncthreads();
    for (int d = 0; d < depth; ++d) {
      float left[part], right[part];
      for (int i = 0; i < part; ++i) left[i] = as[d][ty * part + i];
      for (int j = 0; j < part; ++j) right[j] = bs[d][tx * part + j];
      for (int i = 0; i < part; ++i)
        for (int j = 0; j < part; ++j) sums[i][j] += left[i] * right[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < part; ++i) {
    *(float4*)&c[(ty * part + i) * n + tx * part] =
        make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
  }
}

// One barrier a step: the next tiles are fetched while these are used. blockIdx.z is the batch.
template <typename T, int Side>
__global__ void buffered_product(const T* a, const T* b, T* c, int n) {
  __shared__ T as[2][Side][Side], bs[2][Side][Side];
  const int tx = threadIdx.x, ty = threadIdx.y, first = blockIdx.z * n * n;
  const int row = blockIdx.y * Side + ty, col = blockIdx.x * Side + tx;
  auto fetch = [&](int step) {
    as[step & 1][ty][tx] = a[first + row * n + step * Side + tx];
    bs[step & 1][ty][tx] = b[first + (step * Side + ty) * n + col];
  };
  fetch(0);
  T sum = 0;
  for (int step = 0; step < n / Side; ++step) {
    __syncthreads();
    if (step + 1 < n / Side) fetch(step + 1);
    for (int i = 0; i < Side; ++i) sum += as[step & 1][ty][i] * bs[step & 1][i][tx];
  }
  c[first + row * n + col] = sum;
}

// Blocks of 32 x 8.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) {
    if (x < cols && y + j < rows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * cols + x];
  }
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x;
  y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) {
    if (x < rows && y + j < cols) out[(y + j) * rows + x] = tile[threadIdx.x][threadIdx.y + j];
  }
}

__global__ void warp_per_row(const float* a, const float* x, float* y, int rows, int cols) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  float sum = 0;
  for (int j = threadIdx.x; j < cols; j += warpSize) sum += a[row * cols + j] * x[j];
  for (int offset = warpSize / 2; offset > 0; offset >>= 1) {
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  }
  if (threadIdx.x == 0) y[row] = sum;
}

// Compressed rows, with four threads to a row.
__global__ void sparse_product(const int* starts, const int* columns, const float* values,
                               const float* x, float* y, int rows) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, row = id / 4;
  const unsigned mask = __ballot_sync(~0u, row < rows);
  if (row < rows) {
    float sum = 0;
    for (int at = starts[row] + id % 4; at < starts[row + 1]; at += 4) {
      sum += values[at] * __ldg(&x[columns[at]]);
    }
    sum += __shfl_down_sync(mask, sum, 2, 4);
    sum += __shfl_down_sync(mask, sum, 1, 4);
    if (id % 4 == 0) y[row] = sum;
  }
}

// In place, with a thread for each element. Leaves the lower factor, and zeros above it.
__global__ void cholesky(double* matrix) {
  extern __shared__ double cells[];
  const int n = blockDim.x, i = threadIdx.y, j = threadIdx.x;
  cells[i * n + j] = matrix[i * n + j];
  for (int k = 0; k < n; ++k) {
    __syncthreads();
    if (i == k && j == k) cells[k * n + k] = sqrt(cells[k * n + k]);
    __syncthreads();
    if (j == k && i > k) cells[i * n + k] /= cells[k * n + k];
    __syncthreads();
    if (j > k && i >= j) cells[i * n + j] -= cells[i * n + k] * cells[j * n + k];
  }
  matrix[i * n + j] = i >= j ? cells[i * n + j] : 0;
}

// Parallel cyclic reduction of -x[i-1] + 4 x[i] - x[i+1] = d[i], in four slices of one buffer.
__global__ void tridiagonal(float* solution) {
  extern __shared__ float slices[];
  const int n = blockDim.x, i = threadIdx.x;
  float *a = slices, *b = a + n, *c = b + n, *d = c + n;
  a[i] = i > 0 ? -1 : 0;
  b[i] = 4;
  c[i] = i < n - 1 ? -1 : 0;
  d[i] = solution[i];
  for (int gap = 1; gap < n; gap *= 2) {
    __syncthreads();
    const int lo = max(i - gap, 0), hi = min(i + gap, n - 1);
    const float p = a[i] / b[lo], q = c[i] / b[hi];
    const float4 next = {-p * a[lo], b[i] - p * c[lo] - q * a[hi], -q * c[hi],
                         d[i] - p * d[lo] - q * d[hi]};
    __syncthreads();
    a[i] = next.x, b[i] = next.y, c[i] = next.z, d[i] = next.w;
  }
  solution[i] = d[i] / b[i];
}
