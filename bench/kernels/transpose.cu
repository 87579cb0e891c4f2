// Turns each tile in shared memory, so that both reads and writes follow rows.
constexpr int TILE = 32;

__global__ void transpose(int n, const float* a, float* turned) {
  __shared__ float tile[TILE][TILE + 1];
  const int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) tile[y][x] = a[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += blockDim.y)
    turned[(left + y) * n + top + x] = tile[x][y];
}
