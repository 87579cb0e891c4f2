// CUDA's function annotations, for Clang. (`__restrict__` is a keyword of both compilers.)

#pragma once

#include <jitrun/bit_cast.h>

#define JITRUN_INLINE __attribute__((always_inline))

#ifndef __CUDACC_RTC__

// One of CUDA's own functions. As a template, it costs little until it is used, and yields to a
// function that the source defines itself.
#define JITRUN_INTRINSIC  \
  template <class = void> \
  JITRUN_INLINE inline

#define __host__
#define __device__

// A kernel is one translation unit, so `inline` can be left out. Users often write it as well.
#define __forceinline__ __attribute__((always_inline))

// The macro also expands inside `__attribute__((__noinline__))`, which Clang then reads as an
// unknown attribute with an argument. Declaring that argument makes it a warning, not an error.
#ifndef __JITRUN_SYSTEM_HEADERS__  // Those also write `[[__gnu__::__noinline__]]`.
enum { __noinline__ };
#define __noinline__ __attribute__((__noinline__))
#endif

#endif
