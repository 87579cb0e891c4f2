// Stencils, wavefronts, graphs, particles and signals.
#include <cuComplex.h>

#define RADIUS 2

__constant__ float taps[2 * RADIUS + 1][2 * RADIUS + 1];

// Blocks of 16 x 8 load their tile with its halo. The image's edge is repeated.
__global__ void convolve(const float* in, float* out, int height, int width) {
  __shared__ float tile[8 + 2 * RADIUS][16 + 2 * RADIUS];
  const int left = blockIdx.x * 16, top = blockIdx.y * 8;
  for (int y = threadIdx.y; y < 8 + 2 * RADIUS; y += 8) {
    for (int x = threadIdx.x; x < 16 + 2 * RADIUS; x += 16) {
      tile[y][x] = in[min(max(top + y - RADIUS, 0), height - 1) * width +
                      min(max(left + x - RADIUS, 0), width - 1)];
    }
  }
  __syncthreads();
  if (left + threadIdx.x >= width || top + threadIdx.y >= height) return;
  float sum = 0;
  for (int y = 0; y <= 2 * RADIUS; ++y)
    for (int x = 0; x <= 2 * RADIUS; ++x)
      sum += taps[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
  out[(top + threadIdx.y) * width + left + threadIdx.x] = sum;
}

// Threads past the end return before the barrier.
__global__ void differences(const int* in, int* out, int n) {
  __shared__ int cells[65];
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) return;
  cells[threadIdx.x + 1] = in[i];
  if (threadIdx.x == 0) cells[0] = i > 0 ? in[i - 1] : 0;
  __syncthreads();
  out[i] = cells[threadIdx.x + 1] - cells[threadIdx.x];
}

__global__ void laplacian(const double* u, double* out, int nx, int ny, int nz) {
  const uint3 p =
      make_uint3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                 blockIdx.z * blockDim.z + threadIdx.z);
  if (p.x - 1 >= nx - 2 || p.y - 1 >= ny - 2 || p.z - 1 >= nz - 2) return;
  const int i = (p.z * ny + p.y) * nx + p.x;
  out[i] = u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + u[i - nx * ny] + u[i + nx * ny] - 6 * u[i];
}

// Jacobi sweeps over one block, until every point has settled.
__global__ void relax(double* plate) {
  __shared__ double u[10][10];
  const int x = threadIdx.x, y = threadIdx.y;
  const bool inside = x > 0 && x < 9 && y > 0 && y < 9;
  u[y][x] = plate[y * 10 + x];
  for (;;) {
    __syncthreads();
    const double next =
        inside ? (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]) / 4 : u[y][x];
    if (__syncthreads_and(fabs(next - u[y][x]) < 1e-9)) break;
    u[y][x] = next;
  }
  plate[y * 10 + x] = u[y][x];
}

// Conway's game on a torus of 32 x 32 cells, a row to a lane and a cell to a bit.
__global__ void life(unsigned* rows, int generations) {
  unsigned row = rows[threadIdx.x];
  while (generations-- > 0) {
    const unsigned above = __shfl_sync(~0u, row, threadIdx.x - 1);
    const unsigned below = __shfl_sync(~0u, row, threadIdx.x + 1);
    unsigned next = 0;
    for (int x = 0; x < 32; ++x) {
      const auto three = [x](unsigned r) { return __popc(__funnelshift_r(r, r, x - 1) & 7); };
      const int alive = three(above) + three(row) + three(below);
      next |= unsigned(alive == 3 || (alive == 4 && (row >> x & 1))) << x;
    }
    row = next;
  }
  rows[threadIdx.x] = row;
}

// Edit distances between the prefixes of two strings of 48, one anti-diagonal at a time.
__global__ void edit_distances(const unsigned char* a, const unsigned char* b, int* out) {
  constexpr int n = 48;
  __shared__ short d[n + 1][n + 1];
  const int i = threadIdx.x + 1;
  d[i][0] = d[0][i] = i;
  if (i == 1) d[0][0] = 0;
  for (int diagonal = 2; diagonal <= 2 * n; ++diagonal) {
    __syncthreads();
    const int j = diagonal - i;
    if (j < 1 || j > n) continue;
    d[i][j] = min(min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
  }
  out[i - 1] = d[i][n];
}

// The cheapest path to each cell of the last column, with the wavefront held in registers.
__global__ void cheapest_paths(const int* cost, int* out, int cols) {
  const int row = threadIdx.x, far = 1 << 20;
  int mine = row == 0 ? 0 : far;
  for (int step = 0; step < cols + 31; ++step) {
    const int above = __shfl_up_sync(~0u, mine, 1), col = step - row;
    if (col >= 0 && col < cols) mine = min(mine, above) + cost[row * cols + col];
  }
  out[row] = mine;
}

__global__ void all_shortest_paths(int* lengths) {
  const int n = blockDim.x, i = threadIdx.y, j = threadIdx.x;
  for (int k = 0; k < n; ++k) {
    const int through = lengths[i * n + k] + lengths[k * n + j];
    if (through < lengths[i * n + j]) lengths[i * n + j] = through;
    __syncthreads();
  }
}

// One level of a breadth-first search, in a graph where each node has three edges.
__global__ void expand_frontier(const int* edges, int* depth, const int* frontier, int size,
                                int* next, int* next_size, int level) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  for (int e = 0; e < 3; ++e) {
    const int node = edges[3 * frontier[i] + e];
    if (atomicCAS(&depth[node], -1, level) == -1) next[atomicAdd(next_size, 1)] = node;
  }
}

__device__ float3 pull(float4 on, float4 from, float3 sum) {
  const float3 r = make_float3(from.x - on.x, from.y - on.y, from.z - on.z);
  const float inverse = rnorm4df(r.x, r.y, r.z, 0.25f), s = from.w * inverse * inverse * inverse;
  return make_float3(sum.x + r.x * s, sum.y + r.y * s, sum.z + r.z * s);
}

__global__ void gravity(const float4* bodies, float3* accelerations) {
  extern __shared__ float4 nearby[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float3 sum = {0, 0, 0};
  for (int tile = 0; tile < gridDim.x; ++tile) {
    nearby[threadIdx.x] = bodies[tile * blockDim.x + threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int j = 0; j < blockDim.x; ++j) sum = pull(bodies[i], nearby[j], sum);
    __syncthreads();
  }
  accelerations[i] = sum;
}

// The intrinsics are never fused, so the counts are the same everywhere.
__global__ void mandelbrot(int* counts) {
  const float cx = threadIdx.x / 16.f - 2, cy = blockIdx.x / 16.f;
  float x = 0, y = 0;
  int count = 0;
  for (; count < 200; ++count) {
    const float xx = __fmul_rn(x, x), yy = __fmul_rn(y, y);
    if (xx + yy > 4) break;
    y = __fadd_rn(2 * x * y, cy);
    x = xx - yy + cx;
  }
  counts[blockIdx.x * blockDim.x + threadIdx.x] = count;
}

// 128 points by 64 threads.
__global__ void fft(cuFloatComplex* signal) {
  __shared__ cuFloatComplex z[128];
  for (int i = threadIdx.x; i < 128; i += 64) z[__brev(i) >> 25] = signal[i];
  for (int half = 1; half < 128; half *= 2) {
    __syncthreads();
    const int k = threadIdx.x % half, i = (threadIdx.x - k) * 2 + k;
    cuComplex twiddle;
    sincospif(-(float)k / half, &twiddle.y, &twiddle.x);
    const cuComplex even = z[i], odd = cuCmulf(twiddle, z[i + half]);
    z[i] = cuCaddf(even, odd);
    z[i + half] = cuCsubf(even, odd);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 128; i += 64) signal[i] = z[i];
}

// (z * z + conj(z)) / (z - |z| i + 3)
__global__ void complex_fraction(cuDoubleComplex* data) {
  const cuDoubleComplex z = data[threadIdx.x];
  const cuDoubleComplex below = make_cuDoubleComplex(cuCreal(z) + 3, cuCimag(z) - cuCabs(z));
  data[threadIdx.x] = cuCdiv(cuCfma(z, z, cuConj(z)), below);
}

__global__ void call_prices(const double* spot, double* price, double strike, double rate,
                            double volatility, double years) {
  const double s = spot[threadIdx.x], spread = volatility * sqrt(years);
  const double d = (log(s / strike) + rate * years) / spread + spread / 2;
  price[threadIdx.x] = s * normcdf(d) - strike * exp(-rate * years) * normcdf(d - spread);
}
