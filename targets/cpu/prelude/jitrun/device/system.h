// Clocks, traps, and the types in which the runtime describes pitched memory.
#pragma once

#include <jitrun/annotations.h>
#include <jitrun/fail.h>

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

using clock_t = long;

JITRUN_INTRINSIC long long clock64() { return __builtin_readcyclecounter(); }
JITRUN_INTRINSIC clock_t clock() { return clock64(); }

// CUDA promises a sleep of between no time and twice the time asked for.
JITRUN_INTRINSIC void __nanosleep(unsigned) {}

// These are for a GPU's debugger and profiler.
JITRUN_INTRINSIC void __brkpt() {}
JITRUN_INTRINSIC void __prof_trigger(int) {}

[[noreturn]] JITRUN_INLINE inline void __trap(const char* file = __builtin_FILE(),
                                              int line = __builtin_LINE()) {
  jitrun::detail::fail("the kernel called __trap()", file, line);
}
