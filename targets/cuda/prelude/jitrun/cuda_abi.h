// The GPU's part of the contract between compiled code and the runtime. See <jitrun/abi.h>.
#pragma once

namespace jitrun::abi {

struct Cell;
struct Footprint;

namespace gpu {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;
inline constexpr int strip_size = 8 * warp_size;

/// What the runtime tells a loop's kernel about its launch.
///
/// One access a thread does not keep the memory busy, so cheap iterations go several to a thread.
/// A packet is a run of them that fills a 16-byte access. A strip is a run along the innermost
/// axis that one warp shares; it needs no alignment.
struct Grid {
  long workers;  ///< Threads that take iterations. One keeps the iterations in order.
  long packets;
  long strips, strips_per_row;
  /// The iterations that go singly. With no packets, iteration k runs on lane k % 32, at the same
  /// time as the rest of its warp: the array forms rely on that.
  long first, last;
  Cell* partials;
  Cell* totals;
  unsigned int* finished_blocks;
};

struct Axis {
  long first, step, count;
};

/// A parallel loop. Its kernel's parameters are the job, a Grid, and each of `data`.
struct Loop {
  int kernel;
  const void* job;
  long job_size;
  const void* const* data;
  long data_count;
  const Axis* axes;  ///< Outermost first.
  long depth;
  long count;
  /// The arrays of which an iteration reaches only the row, or element, at its outermost index.
  const Footprint* by_row;
  long by_row_count;
  long packet_size;  ///< 0 if the kernel takes no packets.
  bool takes_strips;
  bool in_order;
  long reductions;  ///< How many numbers are reduced.
};

/// What `boundscheck` caught.
struct BadIndex {
  const void* data;
  int axis, rank;
  long index, extent;
  long iteration;  ///< In a loop's kernel.
  unsigned int block[3], thread[3];
};

/// A failure, recorded instead of trapped: a trap would ruin the context.
struct Fault {
  int raised;
  int line;
  char file[256];
  char message[256];  ///< Empty for a bad index.
  BadIndex bad_index;
};

}  // namespace gpu
}  // namespace jitrun::abi
