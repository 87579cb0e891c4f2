// Reduction over a tile or a coalesced group, and its operators.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define JITRUN_OPERATOR(name, ...)                                     \
  template <class T>                                                   \
  struct name {                                                        \
    JITRUN_INLINE T operator()(T a, T b) const { return __VA_ARGS__; } \
  };

JITRUN_OPERATOR(plus, a + b)
JITRUN_OPERATOR(less, b < a ? b : a)
JITRUN_OPERATOR(greater, a < b ? b : a)
JITRUN_OPERATOR(bit_and, (a & b))
JITRUN_OPERATOR(bit_or, a | b)
JITRUN_OPERATOR(bit_xor, a ^ b)

#undef JITRUN_OPERATOR

template <class T, class Op>
JITRUN_INLINE inline auto reduce(const auto& group, T value, Op op) {
  return group.fold(decltype(op(value, value))(value), op).total;
}

}  // namespace cooperative_groups
