// Uses a header from each of the wheels that the `cuda` extras bring.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

__global__ void total(const __half* values, float* result) {
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
  nvcuda::wmma::fill_fragment(tile, __half2float(values[threadIdx.x]));

  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage storage;
  const float sum = Reduce(storage).Sum(tile.x[0]);
  if (cooperative_groups::this_thread_block().thread_rank() == 0)
    cuda::atomic_ref<float, cuda::thread_scope_device>(*result) += sum;
}
