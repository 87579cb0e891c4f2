// The GPU's part of the contract between compiled code and the runtime. See <jitrun/abi.h>.
#pragma once

// An early NVRTC 12 does not look among its in-memory headers for __has_include.
#if defined(__CUDACC_RTC__) || __has_include(<jitrun/abi.h>)
#include <jitrun/abi.h>
#else
#include "runtime/contract/abi.h"
#endif

namespace jitrun::abi::gpu {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;
inline constexpr int strip_size = 8 * warp_size;

/// The kernels that one loop may have. The first two are flags, and with neither it is plain.
enum Variant : int {
  in_teams = 1,
  in_copies = 2,
  with_staged_rows = 4,
  small_tiles = 5,
  large_tiles = 6,
  whole_blocks = 7,
  variant_count = 8
};

constexpr int side_per_thread(int tiles) { return tiles == large_tiles ? 8 : 4; }
inline constexpr int costliest_unrolled_step = 24;

/// For the blocks of one team. Both count from 0, and only grow.
struct Barrier {
  unsigned int arrived, released;
};

/// What the runtime tells a loop's kernel about its launch.
///
/// One access a thread does not keep the memory busy, so cheap iterations go several to a thread.
/// A packet is a run of them that fills a 16-byte access. A strip is a run along the innermost
/// axis that one warp shares; it needs no alignment. In a nest that goes by patches, a strip spans
/// several rows.
struct Grid {
  long workers;  ///< Threads, or teams, that take iterations. One keeps the iterations in order.
  long packets;
  long strips;
  long strips_per_line;  ///< In one row or, for patches, in one column.
  /// The iterations that go singly. With no packets, iteration k runs on lane k % 32, at the same
  /// time as the rest of its warp: the array forms rely on that.
  long first, last;
  /// Each block's private copies, and the bytes from one to the next. A copy has the gathered
  /// arrays, or one thread's staged rows.
  int copies, copy_pitch;
  Barrier* barriers;  ///< One for each blockIdx.x, if teams span blocks.
  Cell* partials;
  Cell* totals;
  unsigned int* finished_blocks;
};

struct Axis {
  long first, step, count;
};

/// The sizes of a nest that runs in tiles.
struct Tiles {
  long batches, rows, columns;
  double density;  ///< The share of all that which the loops visit.
};

/// A parallel loop. Its kernels' parameters are the job and, for the variants before tiles, a Grid
/// and each of `data`.
struct Loop {
  int kernels[variant_count];  ///< Numbered from 1. It is 0 where there is none.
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
  long reductions;   ///< How many numbers are reduced.
  int lanes_across;  ///< See InPatches. It is 0 if the strips are no patches.
  InnerLoops inner_loops;
  long copy_bytes;  ///< Of one private copy, or 0.
  long copy_alignment;
  Tiles tiles;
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

}  // namespace jitrun::abi::gpu
