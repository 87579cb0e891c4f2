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
using Moment = std::uint64_t;
inline constexpr Moment tick = abi::most_block_threads;
inline int thread_of(Moment moment) { return static_cast<int>(moment % tick); }

class Ordering {
 public:
  explicit Ordering(int threads);

  Moment now(int thread) const { return time_ + thread; }
  /// What came before this is ordered before everything in the loop or the grid.
  Moment start() const { return start_; }
  Moment block_start() const { return block_start_; }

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
  bool by_thread_or_barrier(Moment earlier, int thread) const {
    return earlier < barrier_ || thread_of(earlier) == thread;
  }
  bool within_warp(Moment earlier, int thread) const;
  /// Whether any warp has synchronised since `earlier`. A quick test: if none has, within_warp() is
  /// false.
  bool warp_met_since(Moment earlier) const { return earlier < meeting_; }
  /// Whether atomics order the access at `earlier` before what `thread` does now. If that access
  /// was `strong` (atomic or volatile), it needs no fence after it.
  bool through_atomics(Moment earlier, bool strong, int thread) const;
  bool has_releases() const { return !releases_.empty(); }

 private:
  struct Release {
    Moment time, block_start, barrier, fence, grid_fence;
  };

  Moment advance() { return time_ += tick; }
  void publish(int thread);

  Moment time_ = 0;
  Moment start_ = 0;
  Moment block_start_ = 0;
  Moment barrier_ = 0;
  Moment meeting_ = 0;
  Moment fence_ = 0;
  Moment grid_fence_ = 0;
  Moment latest_acquire_ = 0;
  Moment block_acquired_ = 0;  // The latest of those before the last barrier.
  std::vector<Moment> acquired_;
  std::vector<Moment> warp_met_;  // When all of a warp last met,
  std::vector<Moment> lane_met_;  // and when each thread last heard from each lane of its warp.
  std::vector<Release> releases_;
};

}  // namespace jitrun::cpu
