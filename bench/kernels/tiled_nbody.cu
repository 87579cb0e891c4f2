// Each body's acceleration. A body is its position, and its mass in w.
constexpr int BLOCK = 128;

__global__ void tiled_nbody(int n, const float* packed, float* acceleration) {
  __shared__ float4 tile[BLOCK];
  const float4* bodies = reinterpret_cast<const float4*>(packed);
  const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  const float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += BLOCK) {
    tile[t] = bodies[start + t];
    __syncthreads();
    for (int j = 0; j < BLOCK; ++j) {
      const float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      const float squared = dx * dx + dy * dy + dz * dz + 1e-3f;
      const float pull = tile[j].w / (squared * sqrtf(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    __syncthreads();
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}
