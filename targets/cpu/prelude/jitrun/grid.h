// The prelude of `__global__` source on the cpu and parallel targets.
//
// A kernel compiles as the code of one thread. All that it knows of the others comes through the
// primitives below, which have no definition: targets/cpu/compile/grid lowers each call.
// The headers in jitrun/toolkit/ stand in for NVIDIA's of the same names.
#pragma once

#define __JITRUN_CPU__ 1
#define __CUDACC__ 1
#define __CUDA_ARCH__ 800
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 12000

#include <jitrun/unpack.h>

#define __global__ __attribute__((annotate("jitrun.kernel")))
// These keep the arguments that only a GPU heeds, or what they use would pass for host code.
#define __launch_bounds__(threads, ...) \
  __attribute__((annotate("jitrun.threads", (threads) + 0 __VA_OPT__(, ) __VA_ARGS__)))
#define __maxnreg__(registers) __attribute__((annotate("jitrun.registers", registers)))
#define __grid_constant__
#define __constant__
#define __managed__
#define __inline_hint__
#define __nv_pure__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__ __align__

// The one specifier that implies `static` in a function, yet also goes with `static` and `extern`.
// It only marks the variable, which is then given a place in its block's memory.
#define __shared__ thread_local

#define JITRUN_COLLECTIVE __attribute__((convergent, nomerge))

extern "C" {

/// 0 to 2 are threadIdx's x, y and z; 3 to 5 blockIdx's; 6 to 8 blockDim's; 9 to 11 gridDim's.
/// 12 is the size of the `extern __shared__` memory in bytes, and 13 the lane in the warp.
__attribute__((const)) unsigned __jitrun_index(int which) noexcept;

/// Waits for every thread of the block that has not returned. Counts the true predicates.
JITRUN_COLLECTIVE int __jitrun_barrier(int predicate);

// These wait for the lanes of `mask` that exist and have not returned, and order their memory
// accesses. Any other lane gives a false predicate, or a value of 0.
JITRUN_COLLECTIVE unsigned __jitrun_ballot(unsigned mask, int predicate);
JITRUN_COLLECTIVE unsigned __jitrun_shuffle(unsigned mask, unsigned value, int source_lane);

/// The lanes of the warp that reach this call together.
JITRUN_COLLECTIVE unsigned __jitrun_active_mask();
}

#undef JITRUN_COLLECTIVE

#include <jitrun/device/library.h>
