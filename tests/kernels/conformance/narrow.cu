// __half and bfloat16, alone and in pairs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void half_axpy(float a, const half* x, half* y, int pairs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  half2* y2 = reinterpret_cast<half2*>(y);
  if (i < pairs) y2[i] = __hfma2(__float2half2_rn(a), __ldg((const half2*)x + i), y2[i]);
}

__global__ void half_dot(const __half2* x, const __half2* y, float* total) {
  __shared__ __half2 products[64];
  products[threadIdx.x] = x[threadIdx.x] * y[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  __half2 sum = __hadd2(products[threadIdx.x], products[threadIdx.x + 32]);
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x == 0) *total = __low2float(sum) + __half2float(sum.y);
}

// Eight numbers to a load.
__global__ void bfloat_bias_relu(const float* in, float* out, float bias) {
  __shared__ __align__(16) __nv_bfloat16 staged[256];
  for (int i = threadIdx.x; i < 256; i += 32) staged[i] = __float2bfloat16(in[i]);
  __syncthreads();
  const uint4 packed = reinterpret_cast<const uint4*>(staged)[threadIdx.x];
  const nv_bfloat162* pairs = reinterpret_cast<const nv_bfloat162*>(&packed);
  for (int k = 0; k < 4; ++k) {
    const nv_bfloat162 sum = pairs[k] + __float2bfloat162_rn(bias);
    ((float2*)out)[threadIdx.x * 4 + k] = __bfloat1622float2(__hmax2(sum, __float2bfloat162_rn(0)));
  }
}

__global__ void narrow_atomics(float* out) {
  __shared__ half halves[2];
  __shared__ half2 half_pair;
  __shared__ __nv_bfloat16 bfloat;
  __shared__ __nv_bfloat162 bfloat_pair;
  if (threadIdx.x == 0) {
    halves[0] = halves[1] = 0;
    half_pair = make_half2(0, 0);
    bfloat = 0;
    bfloat_pair = __bfloat162bfloat162(bfloat);
  }
  __syncthreads();
  atomicAdd(&halves[threadIdx.x % 4 == 0], __float2half(1));
  atomicAdd(&half_pair, __floats2half2_rn(1, -2));
  atomicAdd(&bfloat, __float2bfloat16(0.5f));
  atomicAdd(&bfloat_pair, __floats2bfloat162_rn(2, -1));
  __syncthreads();
  const float all[] = {halves[0], halves[1],     half_pair.x,  half_pair.y,
                       bfloat,    bfloat_pair.x, bfloat_pair.y};
  if (threadIdx.x < 7) out[threadIdx.x] = all[threadIdx.x];
}

// To nearest, toward zero, down and up; then from double, and three operations on the results.
#define ROUNDINGS(Type, name)                                           \
  const int i = blockIdx.x * blockDim.x + threadIdx.x;                  \
  const float x = in[i];                                                \
  const Type a = __float2##name##_rn(x), b = __float2##name(in[i ^ 1]); \
  const Type all[] = {a,                                                \
                      __float2##name##_rz(x),                           \
                      __float2##name##_rd(x),                           \
                      __float2##name##_ru(x),                           \
                      __double2##name(x * (1 + 0x1p-40)),               \
                      __hadd(a, b),                                     \
                      __hmul(a, b),                                     \
                      __hfma(a, b, a)};                                 \
  for (int k = 0; k < 8; ++k) out[8 * i + k] = all[k]

__global__ void half_roundings(const float* in, float* out) { ROUNDINGS(__half, half); }
__global__ void bfloat_roundings(const float* in, float* out) {
  ROUNDINGS(__nv_bfloat16, bfloat16);
}
