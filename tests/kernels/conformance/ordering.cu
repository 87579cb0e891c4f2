// Scans, compaction, sorts and histograms.
#include <stdint.h>

#define FULL_MASK 0xffffffff

// Hillis and Steele's inclusive scan, between two buffers.
__global__ void doubling_scan(int* data) {
  extern __shared__ int buffers[];
  int *from = buffers, *to = buffers + blockDim.x;
  const int t = threadIdx.x;
  from[t] = data[t];
  for (int gap = 1; gap < blockDim.x; gap <<= 1) {
    __syncthreads();
    to[t] = t >= gap ? from[t] + from[t - gap] : from[t];
    int* held = from;
    from = to;
    to = held;
  }
  data[t] = from[t];
}

#define PADDED(i) ((i) + ((i) >> 5))

// Blelloch's exclusive scan of 256 numbers by 128 threads.
__global__ void sweeping_scan(int* data) {
  __shared__ int tree[PADDED(256)];
  const int t = threadIdx.x;
  tree[PADDED(t)] = data[t];
  tree[PADDED(t + 128)] = data[t + 128];
  int gap = 1;
  for (int busy = 128; busy > 0; busy /= 2, gap *= 2) {
    __syncthreads();
    if (t < busy) tree[PADDED(gap * (2 * t + 2) - 1)] += tree[PADDED(gap * (2 * t + 1) - 1)];
  }
  if (t == 0) tree[PADDED(255)] = 0;
  for (int busy = 1; busy <= 128; busy *= 2) {
    gap /= 2;
    __syncthreads();
    if (t < busy) {
      int& left = tree[PADDED(gap * (2 * t + 1) - 1)];
      int& right = tree[PADDED(gap * (2 * t + 2) - 1)];
      const int carried = left;
      left = right;
      right += carried;
    }
  }
  __syncthreads();
  data[t] = tree[PADDED(t)];
  data[t + 128] = tree[PADDED(t + 128)];
}

__device__ __forceinline__ int warp_scan(int value) {
#pragma unroll
  for (int gap = 1; gap < 32; gap *= 2) {
    const int below = __shfl_up_sync(FULL_MASK, value, gap);
    if ((threadIdx.x & 31) >= gap) value += below;
  }
  return value;
}

__device__ __noinline__ int block_scan(int value) {
  __shared__ int totals[32];
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  value = warp_scan(value);
  if (lane == 31) totals[warp] = value;
  __syncthreads();
  if (warp == 0) totals[lane] = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0);
  __syncthreads();
  if (warp > 0) value += totals[warp - 1];
  __syncthreads();
  return value;
}

__global__ void scan_blocks(int* data, int* totals, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int sum = block_scan(i < n ? data[i] : 0);
  if (i < n) data[i] = sum;
  if (totals != nullptr && threadIdx.x == blockDim.x - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(int* data, const int* totals, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && i < n) data[i] += totals[blockIdx.x - 1];
}

// An inclusive scan within each warp, which starts again at each negative number.
__global__ void segmented_scan(int* data) {
  const int lane = threadIdx.x % 32;
  int value = data[threadIdx.x];
  const unsigned heads = __ballot_sync(FULL_MASK, value < 0) | 1;
  const int head = 31 - __clz(heads & (FULL_MASK >> (31 - lane)));
  for (int gap = 1; gap < 32; gap *= 2) {
    const int below = __shfl_up_sync(FULL_MASK, value, gap);
    if (lane - gap >= head) value += below;
  }
  data[threadIdx.x] = value;
}

// One atomic for each warp.
__global__ void keep_positive(const int* in, int* out, int* count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  const bool keep = i < n && in[i] > 0;
  const unsigned keepers = __ballot_sync(FULL_MASK, keep);
  if (!keep) return;
  const int leader = __ffs(keepers) - 1;
  int first;
  if (lane == leader) first = atomicAdd(count, __popc(keepers));
  first = __shfl_sync(keepers, first, leader);
  out[first + __popc(keepers & ((1u << lane) - 1))] = in[i];
}

template <class T>
__device__ void order(T& a, T& b, bool ascending) {
  if ((a > b) == ascending) {
    const T held = a;
    a = b;
    b = held;
  }
}

__global__ void bitonic_sort(int* data) {
  extern __shared__ int keys[];
  const unsigned t = threadIdx.x;
  keys[t] = data[t];
  __syncthreads();
  for (unsigned run = 2; run <= blockDim.x; run <<= 1) {
    for (unsigned gap = run >> 1; gap > 0; gap >>= 1) {
      if ((t ^ gap) > t) order(keys[t], keys[t ^ gap], (t & run) == 0);
      __syncthreads();
    }
  }
  data[t] = keys[t];
}

__global__ void warp_sort(int* data) {
  const int lane = threadIdx.x;
  int key = data[lane];
  for (int run = 2; run <= 32; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      const int other = __shfl_xor_sync(FULL_MASK, key, gap);
      key = !(lane & gap) == !(lane & run) ? min(key, other) : max(key, other);
    }
  }
  data[lane] = key;
}

// In global memory, until a round changes nothing.
__global__ void odd_even_sort(int* data, int n) {
  bool changed;
  do {
    changed = false;
    for (int phase = 0; phase < 2; ++phase) {
      const int i = 2 * threadIdx.x + phase;
      if (i + 1 < n && data[i] > data[i + 1]) {
        order(data[i], data[i + 1], true);
        changed = true;
      }
      __syncthreads();
    }
  } while (__syncthreads_or(changed));
}

__global__ void radix_sort(int* data, int bits) {
  __shared__ int keys[128];
  int key = data[threadIdx.x];
  for (int bit = 0; bit < bits; ++bit) {
    const int one = key >> bit & 1;
    const int zeros = __syncthreads_count(!one), ones_so_far = block_scan(one);
    keys[one ? zeros + ones_so_far - 1 : threadIdx.x - ones_so_far] = key;
    __syncthreads();
    key = keys[threadIdx.x];
  }
  data[threadIdx.x] = key;
}

// Each thread finds its own place along the merge path.
__global__ void merge(const int* a, int na, const int* b, int nb, int* out) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= na + nb) return;
  int lo = max(0, k - nb), hi = min(k, na);
  while (lo < hi) {
    const int mid = (lo + hi) >> 1;
    if (a[mid] <= b[k - 1 - mid]) {
      lo = mid + 1;
    } else {
      hi = mid;
    }
  }
  out[k] = k - lo >= nb || (lo < na && a[lo] <= b[k - lo]) ? a[lo] : b[k - lo];
}

// An insertion sort in each thread's own array.
__global__ void medians_of_nine(const int* in, int* out) {
  int window[9];
  for (int k = 0; k < 9; ++k) {
    const int value = in[threadIdx.x + k];
    int at = k;
    for (; at > 0 && window[at - 1] > value; --at) window[at] = window[at - 1];
    window[at] = value;
  }
  out[threadIdx.x] = window[4];
}

__global__ void global_histogram(const uint8_t* in, unsigned* bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

__global__ void shared_histogram(const uint8_t* in, unsigned* bins, int n) {
  __shared__ uint local[256];
  for (int b = threadIdx.x; b < 256; b += blockDim.x) local[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
    const uchar4 v = ((const uchar4*)in)[i];
    for (const int b : {v.x, v.y, v.z, v.w}) atomicAdd_block(local + b, 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < 256; b += blockDim.x) {
    if (local[b]) atomicAdd(bins + b, local[b]);
  }
}

__global__ void matched_histogram(const uint8_t* in, unsigned* bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned present = __ballot_sync(FULL_MASK, i < n);
  if (i >= n) return;
  const unsigned peers = __match_any_sync(present, in[i]);
  if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&bins[in[i]], __popc(peers));
}

// Open addressing in a table of 256 slots, where 0 is empty.
__global__ void insert_keys(const int* keys, unsigned long long* table, int* distinct, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned long long key = keys[i];
  for (unsigned slot = __umulhi(keys[i] * 2654435761u, 256);; slot = (slot + 1) % 256) {
    const unsigned long long found = atomicCAS(&table[slot], 0ull, key);
    if (found == 0) atomicAdd(distinct, 1);
    if (found == 0 || found == key) break;
  }
}
