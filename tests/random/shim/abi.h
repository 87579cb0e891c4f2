// What jitrun-random and the programs that g++ builds for it pass to one another.
#pragma once

namespace shim {

inline constexpr int warp_size = 32;

/// A scalar or an array.
struct Argument {
  void* data;
  long shape[3];
  long strides[3];  ///< In elements.
};

struct Index3 {
  unsigned x, y, z;
};

/// What the lanes that met at a warp operation brought to it.
struct WarpValues {
  unsigned present;
  unsigned long of_lane[warp_size];
};

struct BarrierVotes {
  int yes, no;
};

/// One thread of a `__global__` kernel.
struct Thread {
  Index3 thread_index, block_index, block_size, grid_size;
  int lane;
  /// These wait for every thread of the block, or every lane of `mask`, that has not returned.
  BarrierVotes (*sync_block)(bool vote);
  WarpValues (*sync_warp)(unsigned mask, unsigned long value);
};

/// Calls a program. For a kernel, `*running` is whichever thread has the processor.
using Entry = void (*)(const Argument* arguments, const Thread* const* running);

}  // namespace shim
