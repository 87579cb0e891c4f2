// A __global__ kernel of the sample `shipped`, and its setting.
__constant__ float factor;

__global__ void gain(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= factor;
}
