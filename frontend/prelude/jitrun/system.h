// With `system_headers`: what a kernel has with no #include, from the machine's own headers.

#pragma once

#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <algorithm>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

#include <jitrun/annotations.h>
#include <jitrun/constraints.h>
#include <jitrun/saturate.h>

template <jitrun::detail::Number X>
auto rsqrt(X x) {
  return 1 / std::sqrt(x);
}
JITRUN_INTRINSIC float rsqrtf(float x) { return rsqrt(x); }
inline void sincos(float x, float* s, float* c) { *s = std::sin(x), *c = std::cos(x); }
