// The sum of each block's elements.
constexpr int BLOCK = 256;

__global__ void tree_sum(const float* values, float* sums) {
  __shared__ float partial[BLOCK];
  const int t = threadIdx.x;
  partial[t] = values[blockIdx.x * BLOCK + t];
  __syncthreads();
  for (int span = BLOCK / 2; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
