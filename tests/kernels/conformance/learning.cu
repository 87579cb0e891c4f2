// The layers of neural networks.
#include <math_constants.h>

namespace {

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Greater {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op>
__device__ __forceinline__ float across_warp(float value, Op op) {
#pragma unroll
  for (int bit = 16; bit >= 1; bit /= 2) value = op(value, __shfl_xor_sync(~0u, value, bit, 32));
  return value;
}

template <class Op>
__device__ float across_block(float value, Op op, float identity) {
  __shared__ float of_warp[32];
  const int lane = threadIdx.x & 31;
  value = across_warp(value, op);
  __syncthreads();
  if (lane == 0) of_warp[threadIdx.x >> 5] = value;
  __syncthreads();
  return across_warp(lane < blockDim.x >> 5 ? of_warp[lane] : identity, op);
}

}  // namespace

__global__ void block_softmax(const float* in, float* out, int cols) {
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;
  float top = -CUDART_INF_F, sum = 0;
  for (int j = threadIdx.x; j < cols; j += blockDim.x) top = max(top, in[j]);
  top = across_block(top, Greater(), -INFINITY);
  for (int j = threadIdx.x; j < cols; j += blockDim.x) sum += out[j] = __expf(in[j] - top);
  sum = across_block(sum, Add(), 0);
  for (int j = threadIdx.x; j < cols; j += blockDim.x) out[j] = __fdividef(out[j], sum);
}

// One pass for the maximum and the sum, with a warp for each row.
__global__ void online_softmax(const float* in, float* out, int rows, int cols) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float top = -1e30f, sum = 0;
  for (int j = lane; j < cols; j += 32) {
    const float x = __ldcs(in + row * cols + j), next = fmaxf(top, x);
    sum = sum * expf(top - next) + expf(x - next);
    top = next;
  }
  const float overall = across_warp(top, Greater());
  sum = across_warp(sum * expf(top - overall), Add());
  for (int j = lane; j < cols; j += 32) {
    __stcs(out + row * cols + j, expf(in[row * cols + j] - overall) * __frcp_rn(sum));
  }
}

struct Moments {
  float count = 0, mean = 0, squares = 0;

  __device__ void merge(const Moments& other) {
    const float total = count + other.count, gap = other.mean - mean;
    if (total == 0) return;
    mean += gap * other.count / total;
    squares += other.squares + gap * gap * count * other.count / total;
    count = total;
  }
};

// Welford's method, with a warp for each row.
__global__ void layer_norm(const float* in, const float* gain, const float* bias, float* out,
                           int cols) {
  const int first = blockIdx.x * cols;
  Moments m;
  for (int j = threadIdx.x; j < cols; j += 32) m.merge({1, in[first + j], 0});
  for (int gap = 16; gap > 0; gap /= 2) {
    m.merge({__shfl_down_sync(~0u, m.count, gap), __shfl_down_sync(~0u, m.mean, gap),
             __shfl_down_sync(~0u, m.squares, gap)});
  }
  const float mean = __shfl_sync(~0u, m.mean, 0);
  const float scale = rsqrtf(__shfl_sync(~0u, m.squares, 0) / cols + 1e-5f);
  for (int j = threadIdx.x; j < cols; j += 32) {
    out[first + j] = (in[first + j] - mean) * scale * gain[j] + bias[j];
  }
}

__device__ inline float4 operator*(float4 v, float s) {
  return {v.x * s, v.y * s, v.z * s, v.w * s};
}

__global__ void rms_norm(float* data) {
  float4& mine = reinterpret_cast<float4*>(data)[blockIdx.x * blockDim.x + threadIdx.x];
  const float4 v = mine;
  const float squares = across_block(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w, Add(), 0);
  mine = v * rsqrtf(squares / (4 * blockDim.x));
}

enum class Activation : int { gelu, tanh_gelu, silu, softplus };

__global__ void activate(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  switch (Activation(i % 4)) {
    case Activation::gelu: out[i] = x * normcdff(x); break;
    case Activation::tanh_gelu:
      out[i] = 0.5f * x * (1 + tanhf(sqrtf(2 / CUDART_PI_F) * (x + 0.044715f * powf(x, 3))));
      break;
    case Activation::silu: out[i] = x / (1 + __expf(-x)); break;
    default: out[i] = x > 3 ? x + log1pf(expf(-x)) : __logf(1 + expf(x));
  }
}

__global__ void cross_entropy(const float* logits, const int* labels, float* loss, int cols) {
  const float* row = logits + blockIdx.x * cols;
  const float x = threadIdx.x < cols ? row[threadIdx.x] : -INFINITY;
  const float top = across_block(x, Greater(), -INFINITY);
  const float sum = across_block(exp2f((x - top) * CUDART_L2E_F), Add(), 0);
  if (threadIdx.x == labels[blockIdx.x]) atomicAdd(loss, (logf(sum) + top - x) / gridDim.x);
}

// Causal, with a thread for each query, and keys and values streamed through shared memory.
__global__ void attention(const float* q, const float* k, const float* v, float* out, int length) {
  constexpr int width = 8, tile = 16;
  __shared__ float keys[tile][width], values[tile][width];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float top = -INFINITY, sum = 0, result[width] = {0};
  for (int base = 0; base < (blockIdx.x + 1) * blockDim.x; base += tile) {
    for (int e = threadIdx.x; e < tile * width; e += blockDim.x) {
      (&keys[0][0])[e] = k[base * width + e];
      (&values[0][0])[e] = v[base * width + e];
    }
    __syncthreads();
    for (int j = 0; j < tile; ++j) {
      if (base + j > i) break;
      float score = 0;
      for (int d = 0; d < width; ++d) score += q[i * width + d] * keys[j][d];
      const float next = fmaxf(top, score), fade = __expf(top - next),
                  weight = __expf(score - next);
      for (int d = 0; d < width; ++d) result[d] = result[d] * fade + weight * values[j][d];
      sum = sum * fade + weight;
      top = next;
    }
    __syncthreads();
  }
  for (int d = 0; d < width && i < length; ++d) out[i * width + d] = result[d] / sum;
}

__global__ void rotary_embedding(float* data) {
  float2* pair = reinterpret_cast<float2*>(data) + blockIdx.x * blockDim.x + threadIdx.x;
  float s, c;
  sincosf(blockIdx.x * __powf(100.f, -(float)threadIdx.x / blockDim.x), &s, &c);
  *pair = make_float2(pair->x * c - pair->y * s, pair->x * s + pair->y * c);
}

__global__ void embedding_gradient(const int* tokens, const float* upstream, float* table) {
  atomicAdd(&table[tokens[blockIdx.x] * blockDim.x + threadIdx.x],
            upstream[blockIdx.x * blockDim.x + threadIdx.x]);
}

struct Pooling {
  int height, width;
  short window, stride;
  bool rectify;
};

__global__ void max_pool(const float* in, float* out, const Pooling p) {
  float top = p.rectify ? 0 : -INFINITY;
  for (int dy = 0; dy < p.window; ++dy) {
    for (int dx = 0; dx < p.window; ++dx) {
      const int y = threadIdx.y * p.stride + dy, x = threadIdx.x * p.stride + dx;
      if (y >= p.height || x >= p.width) continue;
      top = fmaxf(top, in[y * p.width + x]);
    }
  }
  out[threadIdx.y * blockDim.x + threadIdx.x] = top;
}

__device__ signed char quantize(float x) { return max(-127, min(127, __float2int_rn(x * 128))); }

// Rounds to 8 bits, and takes the dot product of two vectors four numbers at a time.
__global__ void quantized_dot(const float* x, const float* y, int* total) {
  union Packed {
    signed char bytes[4];
    int word;
  } a, b;
  for (int k = 0; k < 4; ++k) {
    a.bytes[k] = quantize(x[4 * threadIdx.x + k]);
    b.bytes[k] = quantize(y[4 * threadIdx.x + k]);
  }
  const int sum = __reduce_add_sync(~0u, __dp4a(a.word, b.word, 0));
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
