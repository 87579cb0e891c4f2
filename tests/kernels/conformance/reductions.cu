// Many numbers to one: trees in shared memory, shuffles, atomics and the barrier's own counts.
#include <cfloat>

constexpr unsigned everyone = 0xffffffffu;

__global__ void interleaved_sums(const int* in, int* sums, int n) {
  __shared__ int cells[128];
  const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  cells[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) cells[t] += cells[t + s];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = cells[0];
}

template <class T>
struct DynamicShared {
  __device__ operator T*() {
    extern __shared__ __align__(8) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

// For a block of any size.
template <class T>
__device__ T tree_sum(T* cells, T mine) {
  cells[threadIdx.x] = mine;
  __syncthreads();
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    if (threadIdx.x < left / 2) cells[threadIdx.x] += cells[threadIdx.x + (left + 1) / 2];
    __syncthreads();
  }
  return cells[0];
}

__global__ void dot(const double* x, const double* y, double* total, int n) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += x[i] * y[i];
  }
  sum = tree_sum<double>(DynamicShared<double>(), sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__device__ void last_warp(volatile int* cells, unsigned t) {
  int sum = cells[t];
  for (int s = 32; s > 0; s /= 2) {
    sum += cells[t + s];
    __syncwarp();
    cells[t] = sum;
    __syncwarp();
  }
}

template <unsigned Threads>
__global__ void unrolled_sums(const int* in, int* sums) {
  __shared__ int cells[Threads];
  const unsigned t = threadIdx.x, i = blockIdx.x * Threads * 2 + t;
  cells[t] = in[i] + in[i + Threads];
  __syncthreads();
  if (Threads >= 256) {
    if (t < 128) cells[t] += cells[t + 128];
    __syncthreads();
  }
  if (Threads >= 128) {
    if (t < 64) cells[t] += cells[t + 64];
    __syncthreads();
  }
  if (t < 32) last_warp(cells, t);
  if (t == 0) sums[blockIdx.x] = cells[0];
}

__inline__ __device__ int warp_sum(int value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(everyone, value, offset);
  return value;
}

__inline__ __device__ int block_sum(int value) {
  static __shared__ int of_warp[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  value = warp_sum(value);
  if (lane == 0) of_warp[warp] = value;
  __syncthreads();
  value = threadIdx.x < blockDim.x / warpSize ? of_warp[lane] : 0;
  if (warp == 0) value = warp_sum(value);
  return value;
}

__global__ void shuffled_sum(const int* in, int* total, int quads) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += blockDim.x * gridDim.x) {
    const int4 v = __ldg(reinterpret_cast<const int4*>(in) + i);
    sum += v.x + v.y + v.z + v.w;
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__device__ unsigned finished = 0;

// The block that ends last adds up the others' sums, and leaves the counter ready for reuse.
__global__ void last_block_sum(const int* in, volatile int* partial, int* total, int n) {
  __shared__ bool is_last;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = block_sum(i < n ? in[i] : 0);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last) {
    sum = 0;
    for (int k = threadIdx.x; k < gridDim.x; k += blockDim.x) sum += partial[k];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *total = sum;
  }
}

struct Best {
  float value;
  int index;
};

__device__ Best better(Best a, Best b) {
  return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

// A warp for each row. Every lane ends with the answer, and the last one writes it.
__global__ void row_argmax(const float* in, int* where, int cols) {
  Best best{-FLT_MAX, -1};
  for (int j = threadIdx.x; j < cols; j += 32) best = better(best, {in[blockIdx.x * cols + j], j});
  for (int bit = 16; bit > 0; bit >>= 1) {
    best = better(best, {__shfl_xor_sync(everyone, best.value, bit),
                         __shfl_xor_sync(everyone, best.index, bit)});
  }
  if (threadIdx.x == 31) where[blockIdx.x] = best.index;
}

__device__ float atomicMax(float* address, float value) {
  int* word = (int*)address;
  int seen = atomicOr(word, 0), assumed;
  do {
    assumed = seen;
    seen = atomicCAS(word, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (seen != assumed);
  return __int_as_float(seen);
}

__global__ void greatest(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(out, in[i]);
}

// For each block: how many are positive, whether all are, and whether any is.
__global__ void barrier_votes(const int* in, int* out) {
  const bool positive = in[blockIdx.x * blockDim.x + threadIdx.x] > 0;
  const int count = __syncthreads_count(positive * 6);
  const int all = __syncthreads_and(positive), any = __syncthreads_or(positive);
  if (threadIdx.x == blockDim.x - 1)
    ((int3*)out)[blockIdx.x] = make_int3(count, all != 0, any != 0);
}

// Each round, the upper half of the threads returns, and the rest go on to another barrier.
__global__ void shrinking_sum(const int* in, int* sums) {
  __shared__ int cells[256];
  const int t = threadIdx.x;
  cells[t] = in[blockIdx.x * 256 + t];
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (t >= half) return;
    cells[t] += cells[t + half];
  }
  sums[blockIdx.x] = cells[0];
}

// Blocks of 8 x 16 sum 8 columns each.
__global__ void column_sums(const int* in, long long* sums, int rows, int cols) {
  __shared__ long long cells[16][8];
  const int col = blockIdx.x * 8 + threadIdx.x;
  long long sum = 0;
  for (int row = threadIdx.y; row < rows && col < cols; row += 16) sum += in[row * cols + col];
  cells[threadIdx.y][threadIdx.x] = sum;
  int s = 8;
  do {
    __syncthreads();
    if (threadIdx.y < s) cells[threadIdx.y][threadIdx.x] += cells[threadIdx.y + s][threadIdx.x];
  } while (s >>= 1);
  if (threadIdx.y == 0 && col < cols) sums[col] = cells[0][threadIdx.x];
}

// Blocks take rows from a queue until it is empty.
__global__ void queued_row_sums(const int* in, int* sums, int* next, int rows) {
  __shared__ int row;
  while (true) {
    if (threadIdx.x == 0) row = atomicAdd(next, 1);
    __syncthreads();
    const int mine = row;
    if (mine >= rows) break;
    const int sum = block_sum(in[mine * blockDim.x + threadIdx.x]);
    if (threadIdx.x == 0) sums[mine] = sum;
    __syncthreads();
  }
}
