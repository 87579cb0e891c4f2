// The contract between `__global__` kernels compiled for the CPU and the code that launches them.
#pragma once

#include <cstddef>

#include "runtime/contract/abi.h"

namespace jitrun::abi {

inline constexpr int warp_size = 32;
inline constexpr int most_block_threads = 1024;
/// Static and dynamic together. No GPU allows more.
inline constexpr unsigned most_shared_bytes = 227 << 10;
inline constexpr unsigned shared_alignment = 1024;
inline constexpr unsigned frame_alignment = 64;

/// The start of the memory in which a gang keeps its state while the others of its block run.
struct GangFrame {
  unsigned place;                  ///< Where it resumes; 0 is the start.
  unsigned x_first, x_last, y, z;  ///< As for a RowEntry.
};

/// The block that is running.
struct Block {
  // In the order of __jitrun_index, from 3 on.
  unsigned index[3];
  unsigned size[3];
  unsigned grid[3];
  unsigned dynamic_shared_bytes;

  std::byte* shared;

  std::byte* frames;
  /// Fills in a frame for each gang of the block, and returns how many there are.
  unsigned (*start_gangs)(Block* block, unsigned lanes, std::size_t frame_bytes);

  // These are for single threads. They suspend the caller, and let the others run.

  /// Returns the sum of all the votes.
  int (*barrier)(Block* block, int votes);
  unsigned (*ballot)(Block* block, unsigned mask, int predicate);
  unsigned (*shuffle)(Block* block, unsigned mask, unsigned value, int source_lane);
  /// Waits until no lane of the warp is at an earlier position. Returns the lanes at this one.
  unsigned (*converge)(Block* block, unsigned position);
};

/// The position of a thread that is polling memory: it gives way to all the others.
inline constexpr unsigned last_position = -1U;

/// Runs the threads from `x_first` up to `x_last` of one row of a block. There is at least one.
using RowEntry = void (*)(const Slot* arguments, Block* block, unsigned x_first, unsigned x_last,
                          unsigned y, unsigned z);

struct SharedVariable {
  const char* name;
  unsigned offset;
  unsigned size;  ///< 0 for `extern __shared__`.
  unsigned element_size;
};

struct GridKernel {
  RowEntry one_lane;  ///< Runs one thread at a time.
  /// Runs EntryPoint::lanes threads in step, or is null. A gang of 32 must be a whole warp.
  RowEntry gang;
  const SharedVariable* shared;
  unsigned shared_count;
  unsigned shared_bytes;  ///< Where the dynamic shared memory starts.
  unsigned most_threads;
  /// Whether `one_lane` waits for other threads. If so, each call of it runs one thread, on a stack
  /// of its own.
  unsigned one_lane_suspends;
  /// Whether `gang` has barriers. If so, one call of it runs all the rows of a block.
  unsigned gang_runs_block;
};

/// An array of GridKernel, in the order of Artifact::entries.
inline constexpr char kernels_symbol[] = "jitrun_kernels";

}  // namespace jitrun::abi
