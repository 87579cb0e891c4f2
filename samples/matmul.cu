// The textbook tiled matrix product in CUDA C++, which runs as it is on a CPU too.
//
//   jitrun run samples/matmul.cu --grid 32,32 --block 16,16 m=512 n=512 k=512
//       a=rand:512x512 b=rand:512x512 c=zeros:512x512
//
// Launch TILE x TILE threads a block, and enough blocks to cover c: x across and y down.
#ifndef TILE
#define TILE 16
#endif

// c (m x n) = a (m x k) times b (k x n). Each block reads a tile of each into shared memory, where
// its threads use every number TILE times.
__global__ void matmul(int m, int n, int k, const float* a, const float* b, float* c) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;

  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();  // The tiles are full.
    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // Nobody needs them any more.
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
