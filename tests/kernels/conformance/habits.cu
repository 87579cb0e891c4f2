// Threads that wait for each other without a barrier, and the less common ways to reach memory.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda/atomic>

// From before __syncwarp, when a warp was known to run in step.
__global__ void warp_in_step(const int* in, int* sums) {
  __shared__ int cells[128];
  const int t = threadIdx.x;
  cells[t] = in[blockIdx.x * 128 + t];
  __syncthreads();
  if (t < 64) cells[t] += cells[t + 64];
  __syncthreads();
  if (t < 32) {
    volatile int* v = cells;
#pragma unroll
    for (int gap = 32; gap > 0; gap /= 2) v[t] += v[t + gap];
  }
  if (t == 0) sums[blockIdx.x] = cells[0];
}

// Every thread of the grid takes one lock.
__global__ void locked_sum(int* lock, volatile int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total = *total + threadIdx.x;
  __threadfence();
  atomicExch(lock, 0);
}

// Each warp waits for the one after it.
__global__ void relay(int* out) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> turn;
  __shared__ int baton;
  const int warp = threadIdx.x / 32;
  if (threadIdx.x == 0) turn = blockDim.x / 32 - 1, baton = 1;
  __syncthreads();
  if (threadIdx.x % 32 != 0) return;
  while (turn.load(cuda::memory_order_acquire) != warp) continue;
  out[warp] = baton *= 3;
  turn.store(warp - 1, cuda::memory_order_release);
}

__global__ void standard_atomics(int* cells, float* total) {
  using Cell = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Cell(cells[0]).fetch_add(i, cuda::memory_order_relaxed);
  Cell(cells[1]).fetch_max(i);
  Cell{cells[2]} |= 1 << i % 20;
  --Cell(cells[3]);
  const Cell doubled(cells[4]);
  for (int old = doubled; !doubled.compare_exchange_weak(old, old * 2 % 1009);) continue;
  __nv_atomic_fetch_add(&cells[5], 2, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  cuda::std::atomic_ref<float>(*total).fetch_add(0.25f);
}

// The warps of a block meet at different barriers.
__global__ void specialised_warps(int* out) {
  __shared__ int cells[32];
  if (threadIdx.x < 32) {
    for (int round = 0; round < 3; ++round) {
      cells[threadIdx.x] = 100 * round + threadIdx.x;
      __syncthreads();
      __syncthreads();
    }
  } else {
    for (int round = 0; round < 3; ++round) {
      __syncthreads();
      out[32 * round + threadIdx.x - 32] = cells[63 - threadIdx.x];
      __syncthreads();
    }
  }
}

__global__ void __launch_bounds__(64, 2) cache_hints(const float* __restrict__ in, float* out) {
  const int t = threadIdx.x;
  const float2 pair = __ldg(reinterpret_cast<const float2*>(in) + t / 2);
  __stwb(out + t, t % 2 ? pair.y : pair.x);
  __stcg(out + 64 + t, __ldca(in + t) + __ldcg(in + t));
  __stcs(out + 128 + t, 2 * __ldcs(in + t) + __ldlu(in + t));
  __stwt(out + 192 + t, 4 * __ldcv(in + t));
}

// The last word of each copy is filled with zeros.
__global__ void pipelined_copy(const int* in, int* out) {
  __shared__ int4 staged[32];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[4 * threadIdx.x], 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  reinterpret_cast<int4*>(out)[threadIdx.x] = staged[31 - threadIdx.x];
}

__global__ void volatile_halves(int* out) {
  __shared__ volatile half cells[40];
  cells[threadIdx.x] = __int2half_rn(threadIdx.x);
  __syncthreads();
  const half other = cells[39 - threadIdx.x];
  out[threadIdx.x] = other;
}
