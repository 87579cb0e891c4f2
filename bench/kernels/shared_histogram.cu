// Adds to how often each byte occurs. A block has a thread for each of its own bins.
__global__ void shared_histogram(int n, const unsigned char* bytes, int* counts) {
  __shared__ int bins[256];
  const int t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[bytes[i]], 1);
  }
  __syncthreads();
  atomicAdd(&counts[t], bins[t]);
}
