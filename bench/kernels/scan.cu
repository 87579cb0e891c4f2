// The running sums within each block, by doubling the distance.
constexpr int BLOCK = 256;

__global__ void scan(const int* values, int* sums) {
  __shared__ int running[BLOCK];
  const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  running[t] = values[i];
  __syncthreads();
  for (int distance = 1; distance < BLOCK; distance *= 2) {
    const int before = t >= distance ? running[t - distance] : 0;
    __syncthreads();
    running[t] += before;
    __syncthreads();
  }
  sums[i] = running[t];
}
