// How running code reports a failure to the runtime.
#pragma once

#include <jitrun/abi.h>

#ifdef __CUDACC_RTC__

extern "C" {
__device__ jitrun::abi::GpuFault jitrun_fault;
}

namespace jitrun::detail {

template <int N>
void copy_text(char (&to)[N], const char* from) {
  int k = 0;
#pragma unroll 1
  for (; k < N - 1 && from[k] != '\0'; ++k) to[k] = from[k];
  to[k] = '\0';
}

// The first thread to fail leaves its story, and each one ends. Barriers do not wait for those.
[[noreturn]] inline __noinline__ void fail(const char* message, const char* file, int line) {
  if (atomicExch(&jitrun_fault.raised, 1) == 0) {
    jitrun_fault.line = line;
    copy_text(jitrun_fault.message, message);
    copy_text(jitrun_fault.file, file);
  }
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

}  // namespace jitrun::detail

#else

extern "C" const jitrun::abi::Services* jitrun_services;

namespace jitrun::detail {

[[noreturn, gnu::cold]] inline void fail(const char* message, const char* file, int line) {
  jitrun_services->fail(message, file, line);
  __builtin_unreachable();
}

}  // namespace jitrun::detail

#endif
