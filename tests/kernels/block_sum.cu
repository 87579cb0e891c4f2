// Right only if a block has TILE threads. With fewer, it reads x far beyond its end.
__global__ void block_sum(const int* x, int* total) {
  __shared__ int part[1024];
  part[threadIdx.x] = x[(blockIdx.x * TILE) + threadIdx.x];
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned k = 0; k < blockDim.x; ++k) atomicAdd(total, part[k]);
}
