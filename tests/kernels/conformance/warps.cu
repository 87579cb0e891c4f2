// Shuffles, votes, matches and reductions. Each kernel writes a row of results for each operation.
#include "rows.cuh"

constexpr unsigned everyone = 0xffffffff;

__global__ void shuffles(long long* out, int operand, int width) {
  Rows rows(out);
  const int t = threadIdx.x;
  rows << __shfl_sync(everyone, t, operand, width);
  rows << __shfl_sync(everyone, t, t * 3 - operand, width);
  rows << __shfl_up_sync(everyone, t, operand, width);
  rows << __shfl_down_sync(everyone, t, operand, width);
  rows << __shfl_xor_sync(everyone, t, operand, width);
}

__global__ void shuffled_types(long long* out) {
  Rows rows(out);
  const int t = threadIdx.x;
  static_assert(sizeof __shfl_sync(everyone, char(t), 0) == sizeof(int));
  rows << __shfl_xor_sync(everyone, short(-t), 1);
  rows << __shfl_xor_sync(everyone, 0x80000000u + t, 1);
  rows << __shfl_xor_sync(everyone, -0x100000001L * t, 1);
  rows << __shfl_xor_sync(everyone, 0x100000001ULL * t, 1);
  rows << 4 * __shfl_xor_sync(everyone, t / 4.f, 1);
  rows << __shfl_xor_sync(everyone, 0x1p50 + t, 1);
}

// The last warp may be partial.
__global__ void votes(const int* in, long long* out) {
  Rows rows(out);
  const unsigned left = blockDim.x - threadIdx.x / 32 * 32,
                 mask = left < 32 ? (1 << left) - 1 : everyone;
  const int value = in[threadIdx.x];
  rows << __ballot_sync(mask, value);
  rows << (__any_sync(mask, value) != 0);
  rows << (__all_sync(mask, value) != 0);
  rows << (__uni_sync(mask, value) != 0);
}

// Lanes that do not exist, or have returned, are not waited for.
__global__ void absent_lanes(long long* out) {
  Rows rows(out);
  if (threadIdx.x % 5 == 0) return;
  rows << __ballot_sync(everyone, 1);
  rows << (__all_sync(everyone, 1) != 0);
  rows << __shfl_sync(everyone, threadIdx.x, 1);
}

__global__ void matches(const int* in, long long* out) {
  Rows rows(out);
  const int value = in[threadIdx.x];
  int same;
  rows << __match_any_sync(everyone, value);
  rows << __match_any_sync(everyone, (long long)value << 40);
  rows << __match_any_sync(everyone, value * 0.5f);
  rows << __match_all_sync(everyone, double(value), &same);
  rows << (same != 0);
}

// The lanes of `mask` and the others reduce apart, at the same time.
__global__ void masked_reductions(const int* in, long long* out, unsigned mask) {
  Rows rows(out);
  const int value = in[threadIdx.x];
  if (!(mask >> threadIdx.x % 32 & 1)) mask = ~mask;
  rows << __reduce_add_sync(mask, value);
  rows << __reduce_min_sync(mask, value);
  rows << __reduce_max_sync(mask, value);
  rows << __reduce_min_sync(mask, unsigned(value));
  rows << __reduce_and_sync(mask, value);
  rows << __reduce_or_sync(mask, value);
  rows << __reduce_xor_sync(mask, value);
}

__global__ void divergent_halves(long long* out) {
  int value = threadIdx.x;
  if (threadIdx.x % 32 < 16) {
    for (int bit = 8; bit > 0; bit /= 2) value += __shfl_xor_sync(0x0000ffff, value, bit);
  } else {
    value = __shfl_sync(0xffff0000, value, 20);
  }
  out[threadIdx.x] = __shfl_xor_sync(everyone, value, 16);
}

// Each quarter of the warp goes round a different number of times.
__global__ void uneven_loops(long long* out) {
  const int quarter = threadIdx.x % 32 / 8;
  int value = threadIdx.x;
  for (int turn = 0; turn <= quarter; ++turn) {
    value = __shfl_sync(0xffu << 8 * quarter, value, threadIdx.x + 1, 8);
  }
  out[threadIdx.x] = value;
}

__global__ void exchange_in_shared(long long* out) {
  __shared__ int cells[2][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int value = threadIdx.x;
  for (int turn = 0; turn < 3 + warp; ++turn) {
    cells[warp][lane] = value;
    __syncwarp();
    value = cells[warp][(lane + 5) % 32];
    __syncwarp();
  }
  out[threadIdx.x] = value;
}

// Warps are cut from a block's threads in the order x, y, z.
__global__ void warps_of_a_box(long long* out) {
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[rank] = __shfl_xor_sync(everyone, rank, 21);
}

// Right for whichever lanes happen to arrive together.
__device__ int take_ticket(int* counter) {
  const unsigned together = __activemask(), lane = threadIdx.x % 32;
  const int leader = __ffs(together) - 1;
  int first = 0;
  if (lane == leader) first = atomicAdd(counter, __popc(together));
  return __shfl_sync(together, first, leader) + __popc(together & ((1u << lane) - 1));
}

__global__ void tickets(int* holders, int* counter) {
  if (threadIdx.x % 3 == 0) holders[take_ticket(counter)] = threadIdx.x;
}
