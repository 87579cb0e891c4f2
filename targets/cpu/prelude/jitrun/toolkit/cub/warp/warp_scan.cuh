// cub::WarpScan. Each `total` is optional, and receives the fold of the whole team.
#pragma once

#include <jitrun/device/cub_base.h>

namespace cub {

template <class T, int Size = 32, int Architecture = 0>
class WarpScan {
  using Team = jitrun::device::Team<Size>;

 public:
  struct TempStorage {};

  JITRUN_INLINE explicit WarpScan(TempStorage&) {}

  template <jitrun::device::Operator<T> Op>
  JITRUN_INLINE void InclusiveScan(T value, T& result, Op op, auto&... total) {
    result = before(value, op, total...).then(value, op);
  }
  template <jitrun::device::Operator<T> Op>
  JITRUN_INLINE void InclusiveScan(T value, T& result, T initial, Op op, auto&... total) {
    result = op(initial, before(value, op, total...).then(value, op));
  }
  template <jitrun::device::Operator<T> Op>
  JITRUN_INLINE void ExclusiveScan(T value, T& result, Op op, auto&... total) {
    result = before(value, op, total...).value;
  }
  template <jitrun::device::Operator<T> Op>
  JITRUN_INLINE void ExclusiveScan(T value, T& result, T initial, Op op, auto&... total) {
    const auto earlier = before(value, op, total...);
    result = earlier.present ? T(op(initial, earlier.value)) : initial;
  }
  JITRUN_INLINE void InclusiveSum(T value, T& result, auto&... total) {
    InclusiveScan(value, result, Sum(), total...);
  }
  JITRUN_INLINE void ExclusiveSum(T value, T& result, auto&... total) {
    ExclusiveScan(value, result, T{}, Sum(), total...);
  }

  // The rest is an operator, with or without an initial value before it.
  JITRUN_INLINE void Scan(T value, T& inclusive, T& exclusive, auto... rest) {
    InclusiveScan(value, inclusive, rest...);
    ExclusiveScan(value, exclusive, rest...);
  }

  JITRUN_INLINE T Broadcast(T value, unsigned rank) {
    return jitrun::device::shuffle(Team::mask(), value, Team::first() + rank);
  }

 private:
  JITRUN_INLINE jitrun::device::Maybe<T> before(T value, auto op, auto&... total) {
    const auto folded = Team::fold(value, op);
    ((total = folded.total), ...);
    return folded.before;
  }
};

}  // namespace cub
