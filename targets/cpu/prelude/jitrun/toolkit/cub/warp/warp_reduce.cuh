// cub::WarpReduce. A result is for the first lane of its team, or of its segment.
#pragma once

#include <jitrun/device/cub_base.h>

namespace cub {

template <class T, int Size = 32, int Architecture = 0>
class WarpReduce {
  using Team = jitrun::device::Team<Size>;

 public:
  struct TempStorage {};

  JITRUN_INLINE explicit WarpReduce(TempStorage&) {}

  JITRUN_INLINE T Reduce(T value, auto op) { return Team::fold(value, op).total; }
  JITRUN_INLINE T Reduce(T value, auto op, int count) {
    return Team::fold(value, op, jitrun::device::lanes(Team::first(), count)).total;
  }
  JITRUN_INLINE T Sum(T value, auto... count) { return Reduce(value, cub::Sum(), count...); }
  JITRUN_INLINE T Min(T value, auto... count) { return Reduce(value, cub::Min(), count...); }
  JITRUN_INLINE T Max(T value, auto... count) { return Reduce(value, cub::Max(), count...); }

  JITRUN_INLINE T HeadSegmentedReduce(T value, bool is_head, auto op) {
    return segment(value, op, __ballot_sync(Team::mask(), is_head) >> 1);
  }
  JITRUN_INLINE T TailSegmentedReduce(T value, bool is_tail, auto op) {
    return segment(value, op, __ballot_sync(Team::mask(), is_tail));
  }
  JITRUN_INLINE T HeadSegmentedSum(T value, bool is_head) {
    return HeadSegmentedReduce(value, is_head, cub::Sum());
  }
  JITRUN_INLINE T TailSegmentedSum(T value, bool is_tail) {
    return TailSegmentedReduce(value, is_tail, cub::Sum());
  }

 private:
  JITRUN_INLINE T segment(T value, auto op, unsigned tails) {
    const unsigned below = jitrun::device::lanes(0, jitrun::device::lane()), later = tails & ~below;
    const unsigned start = 32 - __builtin_clzg(tails & below, 32);
    return Team::fold(value, op, Team::mask() & ~0u << start & (later ^ (later - 1))).total;
  }
};

}  // namespace cub
