// Which earlier accesses are sure to have happened before what a thread does now.
//
// racecheck runs one thread at a time, and blocks one after another, so one counter gives the time.
// An iteration of a parallel loop counts as a block of one thread. Where the model is inexact, it
// errs towards "ordered": a fence followed by an atomic write synchronises with every later atomic
// read, at any address.
#pragma once

#include <cstdint>
#include <vector>

#include "targets/cpu/grid_abi.h"

namespace jitrun::cpu {

/// The counter's value, with the number of a thread in its low bits.
using Timestamp = std::uint64_t;
inline constexpr Timestamp tick = abi::most_block_threads;
inline int thread_of(Timestamp moment) { return static_cast<int>(moment % tick); }

class Ordering {
 public:
  explicit Ordering(int threads);

  Timestamp now(int thread) const { return time_ + thread; }
  /// What came before this is ordered before everything in the loop or the grid.
  Timestamp start() const { return start_; }
  Timestamp block_start() const { return block_start_; }

  void begin_grid();
  void begin_block() { block_start_ = barrier_ = advance(); }
  void pass_barrier();
  void meet_in_warp(int warp, unsigned lanes);
  void fence(bool across_blocks);
  /// Call release() after an atomic or volatile write, and acquire() after such a read.
  void release(int thread) {
    if (fence_ > block_start_) publish(thread);
  }
  void acquire(int thread) { acquired_[thread] = latest_acquire_ = advance(); }

  // In these two, `earlier` is in the running block.
  bool by_thread_or_barrier(Timestamp earlier, int thread) const {
    return earlier < barrier_ || thread_of(earlier) == thread;
  }
  bool within_warp(Timestamp earlier, int thread) const;
  /// Whether any warp has synchronised since `earlier`. A quick test: if none has, within_warp() is
  /// false.
  bool warp_met_since(Timestamp earlier) const { return earlier < meeting_; }
  /// Whether atomics order the access at `earlier` before what `thread` does now. If that access
  /// was `strong` (atomic or volatile), it needs no fence after it.
  bool through_atomics(Timestamp earlier, bool strong, int thread) const;
  bool has_releases() const { return !releases_.empty(); }

 private:
  struct Release {
    Timestamp time, block_start, barrier, fence, grid_fence;
  };

  Timestamp advance() { return time_ += tick; }
  void publish(int thread);

  Timestamp time_ = 0;
  Timestamp start_ = 0;
  Timestamp block_start_ = 0;
  Timestamp barrier_ = 0;
  Timestamp meeting_ = 0;
  Timestamp fence_ = 0;
  Timestamp grid_fence_ = 0;
  Timestamp latest_acquire_ = 0;
  Timestamp block_acquired_ = 0;  // The latest of those before the last barrier.
  std::vector<Timestamp> acquired_;
  std::vector<Timestamp> warp_met_;  // When all of a warp last met,
  std::vector<Timestamp> lane_met_;  // and when each thread last heard from each lane of its warp.
  std::vector<Release> releases_;
};

}  // namespace jitrun::cpu
