// Clocks and traps.
#pragma once

#include <jitrun/annotations.h>
#include <jitrun/fail.h>

using clock_t = long;

JITRUN_INTRINSIC long long clock64() { return __builtin_readcyclecounter(); }
JITRUN_INTRINSIC clock_t clock() { return clock64(); }

// CUDA promises a sleep of between no time and twice the time asked for.
JITRUN_INTRINSIC void __nanosleep(unsigned) {}

[[noreturn]] JITRUN_INLINE inline void __trap(const char* file = __builtin_FILE(),
                                              int line = __builtin_LINE()) {
  jitrun::detail::fail("the kernel called __trap()", file, line);
}
