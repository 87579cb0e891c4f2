// Cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "rows.cuh"

namespace cg = cooperative_groups;

__device__ int group_sum(cg::thread_group group, int* cells, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    cells[rank] = value;
    group.sync();
    if (rank < half) value += cells[rank + half];
    cg::sync(group);
  }
  return value;
}

// One function sums a block, and then tiles whose size is known only at run time.
__global__ void generic_groups(const int* in, int* block_total, int* tile_totals, int tile_size) {
  __shared__ int cells[64];
  cg::thread_block block = cg::this_thread_block();
  const int t = block.thread_rank(), total = group_sum(block, cells, in[t]);
  if (t == 0) *block_total = total;
  cg::thread_group tile = cg::tiled_partition(block, tile_size);
  const int part = group_sum(tile, cells + t - tile.thread_rank(), in[t]);
  if (tile.thread_rank() == 0) tile_totals[t / tile_size] = part;
}

__global__ void group_ranks(int* out) {
  const cg::grid_group grid = cg::this_grid();
  const auto block = cg::this_thread_block();
  const cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  const auto quad = cg::tiled_partition<4>(tile);
  int* mine = out + 8 * grid.thread_rank();
  mine[0] = grid.size() + grid.num_blocks();
  mine[1] = block.group_index().x + 10 * block.group_index().y;
  mine[2] = block.thread_index().y + 10 * block.group_dim().x + 100 * block.num_threads();
  mine[3] = block.thread_rank();
  mine[4] = tile.thread_rank() + 100 * tile.size();
  mine[5] = tile.meta_group_rank() + 100 * tile.meta_group_size();
  mine[6] = quad.meta_group_rank() + 100 * quad.meta_group_size();
  mine[7] = grid.block_rank();
}

__global__ void tile_exchanges(const int* in, long long* out) {
  Rows rows(out);
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int value = in[threadIdx.x];
  rows << tile.shfl(value, 3);
  rows << tile.shfl_up(value, 2);
  rows << tile.shfl_down(make_int3(0, 1, value), 2).z;
  rows << tile.shfl_xor(double(value), 5);
  rows << tile.ballot(value > 0);
  rows << (tile.any(value > 2) != 0);
  rows << (tile.all(value > -3) != 0);
  rows << tile.match_any(value);
}

__global__ void tile_reductions(const int* in, long long* out) {
  Rows rows(out);
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto tile = cg::tiled_partition<8>(warp);
  const int value = in[threadIdx.x];
  rows << cg::reduce(warp, float(value), cg::plus<float>());
  rows << cg::reduce(tile, value, cg::less<int>());
  rows << cg::reduce(tile, double(value), cg::greater<double>());
  rows << cg::reduce(tile, value, cg::bit_xor<int>());
  rows << cg::reduce(tile, value, [](int a, int b) { return a | b; });
  rows << cg::inclusive_scan(warp, value);
  rows << cg::exclusive_scan(tile, value);
  rows << cg::inclusive_scan(tile, value, cg::greater<int>());
}

__global__ void partitions(const int* in, long long* out) {
  Rows rows(out);
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int value = in[threadIdx.x];
  const cg::coalesced_group alike = cg::labeled_partition(warp, value & 3);
  rows << alike.size();
  rows << alike.thread_rank();
  rows << alike.shfl(value, alike.size() - 1);
  rows << alike.ballot(value > 0);
  rows << cg::reduce(alike, value, cg::plus<int>());
  rows << cg::exclusive_scan(alike, value);
  rows << cg::reduce(cg::binary_partition(warp, value > 0), value, cg::plus<int>());
}

__global__ void coalesced_tickets(int* holders, int* counter) {
  if (threadIdx.x % 3 != 0) return;
  cg::coalesced_group active = cg::coalesced_threads();
  int first = 0;
  if (active.thread_rank() == 0) first = atomicAdd(counter, active.num_threads());
  holders[active.shfl(first, 0) + active.thread_rank()] = threadIdx.x;
}

__global__ void staged_reversal(const int* in, int* out) {
  __shared__ int cells[100];
  const auto block = cg::this_thread_block();
  cg::memcpy_async(block, cells, in, sizeof cells);
  cg::wait(block);
  for (int i = block.thread_rank(); i < 100; i += block.size()) out[i] = cells[99 - i];
}
