// Scans over a tile or a coalesced group.
#pragma once

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {

template <class T, class Op = plus<T>>
JITRUN_INLINE inline auto inclusive_scan(const auto& group, T value, Op op = {}) {
  const decltype(op(value, value)) mine = value;
  return group.fold(mine, op).before.then(mine, op);
}

// The first thread gets zero, whatever the operator.
template <class T, class Op = plus<T>>
JITRUN_INLINE inline auto exclusive_scan(const auto& group, T value, Op op = {}) {
  using Result = decltype(op(value, value));
  const auto before = group.fold(Result(value), op).before;
  return before.present ? before.value : Result{};
}

}  // namespace cooperative_groups
