#pragma once

#include <jitrun/annotations.h>

namespace jitrun::detail {

// Converts a whole number as the GPU does, where C++ leaves the result open.
template <class To, class From>
JITRUN_INLINE inline To saturate(From x) {
  constexpr To top_bit = To(1) << (8 * sizeof(To) - 1), least = top_bit < 0 ? top_bit : 0;
  constexpr To of_nan = sizeof(To) == 8 || sizeof(From) == 8 ? top_bit : 0, greatest = ~least;
  return x != x ? of_nan : x <= From(least) ? least : x >= From(greatest) ? greatest : To(x);
}

}  // namespace jitrun::detail
