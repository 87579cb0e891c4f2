// CUB's block and warp algorithms.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/functional>

#include "rows.cuh"

// Neither commutes nor has zero for its identity: x -> a x + b, composed.
struct Affine {
  unsigned a, b;
};
struct Compose {
  __device__ Affine operator()(Affine f, Affine g) const { return {g.a * f.a, g.a * f.b + g.b}; }
};

// 80 threads, so that the last warp is partial.
__global__ void block_reductions(const int* in, long long* out) {
  using Reduce = cub::BlockReduce<int, 80>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ cub::BlockReduce<Affine, 80>::TempStorage affine_storage;
  const int t = threadIdx.x;
  int items[2] = {in[t], in[t + 80]};
  const auto keep = [&](int slot, long long value) {
    if (t == 0) out[slot] = value;
    __syncthreads();
  };
  keep(0, Reduce(storage).Sum(items[0]));
  keep(1, Reduce(storage).Sum(items[0], 37));
  keep(2, Reduce(storage).Sum(items));
  keep(3, Reduce(storage).Reduce(items[0], cuda::maximum<>{}));
  keep(4, cub::BlockReduce<Affine, 80>(affine_storage).Reduce({3, unsigned(in[t])}, Compose()).b);
}

__global__ void box_argmax(const float* in, int* out) {
  using Pair = cub::KeyValuePair<int, float>;
  const int t = threadIdx.y * 16 + threadIdx.x;
  const Pair best = cub::BlockReduce<Pair, 16, cub::BLOCK_REDUCE_RAKING, 4>().Reduce(
      Pair(t, in[blockIdx.x * 64 + t]), cub::ArgMax());
  if (t == 0) out[blockIdx.x] = best.key;
}

// Only a group's or a segment's first lane has a result.
__global__ void warp_reductions(const int* in, long long* out) {
  __shared__ cub::WarpReduce<int>::TempStorage whole[2];
  __shared__ cub::WarpReduce<double, 8>::TempStorage eighths[8];
  Rows rows(out);
  const int t = threadIdx.x, value = in[t];
  const auto keep = [&](bool first, long long result) {
    rows << (first ? result : 0);
    __syncwarp();
  };
  cub::WarpReduce<int> warp(whole[t / 32]);
  keep(t % 32 == 0, warp.Sum(value));
  keep(t % 32 == 0, warp.Reduce(value, cuda::minimum<>{}, 11));
  keep(t % 8 == 0, cub::WarpReduce<double, 8>(eighths[t / 8]).Sum(value));
  keep(t % 32 % 5 == 0, warp.HeadSegmentedSum(value, t % 32 % 5 == 0));
  keep(t % 32 % 5 == 0, warp.TailSegmentedSum(value, t % 32 % 5 == 4));
}

__global__ void warp_scans(const int* in, long long* out) {
  using Scan = cub::WarpScan<int, 16>;
  __shared__ Scan::TempStorage storage[4];
  Rows rows(out);
  Scan scan(storage[threadIdx.x / 16]);
  int result, total;
  scan.InclusiveSum(in[threadIdx.x], result);
  rows << result;
  scan.ExclusiveSum(in[threadIdx.x], result, total);
  rows << result;
  rows << total;
  scan.ExclusiveScan(in[threadIdx.x], result, -2, cuda::maximum<>{});
  rows << result;
  rows << scan.Broadcast(in[threadIdx.x], 9);
}

__global__ void block_scans(const int* in, long long* out) {
  using Scan = cub::BlockScan<int, 80>;
  using AffineScan = cub::BlockScan<Affine, 80, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    Scan::TempStorage plain;
    AffineScan::TempStorage affine;
  } storage;
  Rows rows(out);
  const int value = in[threadIdx.x];
  int result, total;
  Scan(storage.plain).InclusiveSum(value, result);
  rows << result;
  __syncthreads();
  Scan(storage.plain).ExclusiveSum(value, result, total);
  rows << result;
  rows << total;
  __syncthreads();
  Scan(storage.plain).ExclusiveScan(value, result, 7, cuda::std::plus<>{}, total);
  rows << result;
  rows << total;
  __syncthreads();
  Affine f{3, unsigned(value)};
  AffineScan(storage.affine).InclusiveScan(f, f, Compose());
  rows << f.b;
}

struct RunningTotal {
  int total;

  __device__ int operator()(int of_tile) {
    const int before = total;
    total += of_tile;
    return before;
  }
};

// One block of 64 scans any number of items, 192 at a time.
__global__ void tiled_scan(int* data, int n) {
  using Load = cub::BlockLoad<int, 64, 3, cub::BLOCK_LOAD_TRANSPOSE>;
  using Store = cub::BlockStore<int, 64, 3, cub::BLOCK_STORE_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  RunningTotal running{0};
  for (int first = 0; first < n; first += 192) {
    int items[3];
    Load(storage.load).Load(data + first, items, n - first, 0);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, items, running);
    __syncthreads();
    Store(storage.store).Store(data + first, items, n - first);
    __syncthreads();
  }
}
