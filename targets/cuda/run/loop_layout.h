// Chooses among a loop's kernels, and lays its iterations onto a grid, once its sizes are known.
//
// The choice depends on those sizes and the GPU alone, so a result has the same bits on every run.
#pragma once

#include <functional>

#include "targets/cuda/prelude/jitrun/cuda_abi.h"
#include "targets/cuda/run/launch.h"

namespace jitrun::cuda {

struct LoopLayout {
  int variant = 0;  ///< See abi::gpu::Variant.
  LaunchShape shape{};
  abi::gpu::Grid grid{};  ///< Without its pointers.

  bool spans_blocks() const { return shape.grid[1] > 1; }
};

struct GpuCapacity {
  long multiprocessors;
  long most_blocks;  ///< In one grid.
  /// How many full blocks of a variant run at once, each with this much dynamic shared memory.
  /// It is 0 if there is not that much.
  std::function<long(int variant, long shared_bytes)> resident_blocks;
  bool runs_singly = false;  ///< No thread may take a packet or a strip.
};

LoopLayout lay_out(const abi::gpu::Loop& loop, const GpuCapacity& gpu);
/// For some iterations of a loop without reductions, whose teams do not span blocks. They are
/// computed as they would be in the whole.
LoopLayout lay_out_part(const abi::gpu::Loop& loop, const GpuCapacity& gpu, long first, long last);

}  // namespace jitrun::cuda
