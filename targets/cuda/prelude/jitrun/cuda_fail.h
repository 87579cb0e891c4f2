// How code on the GPU fails. The first thread to do so leaves its story, and each one ends.
// Barriers do not wait for those.
#pragma once

#include <jitrun/cuda_abi.h>

extern "C" {
__device__ jitrun::abi::gpu::Fault jitrun_fault;
}

namespace jitrun::detail {

template <int N>
void copy_text(char (&to)[N], const char* from) {
  int k = 0;
#pragma unroll 1
  for (; k < N - 1 && from[k] != '\0'; ++k) to[k] = from[k];
  to[k] = '\0';
}

/// Returns whether this thread is the first.
inline bool raise_fault(const char* file, int line) {
  if (atomicExch(&jitrun_fault.raised, 1) != 0) return false;
  jitrun_fault.line = line;
  copy_text(jitrun_fault.file, file);
  return true;
}

[[noreturn]] inline void end_thread() {
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

[[noreturn]] inline __noinline__ void fail(const char* message, const char* file, int line) {
  if (raise_fault(file, line)) copy_text(jitrun_fault.message, message);
  end_thread();
}

#ifdef JITRUN_BOUNDSCHECK
inline long current_iteration();

[[noreturn]] inline __noinline__ void out_of_bounds(const void* data, int axis, int rank,
                                                    long index, long extent, const char* file,
                                                    int line) {
  if (raise_fault(file, line)) {
    jitrun_fault.bad_index = {data,
                              axis,
                              rank,
                              index,
                              extent,
                              current_iteration(),
                              {blockIdx.x, blockIdx.y, blockIdx.z},
                              {threadIdx.x, threadIdx.y, threadIdx.z}};
  }
  end_thread();
}
#endif

}  // namespace jitrun::detail
