// How running code reports a failure to the runtime.
#pragma once

#ifdef __CUDACC_RTC__

#include <jitrun/cuda_fail.h>

#else

#include <jitrun/abi.h>

extern "C" const jitrun::abi::Services* jitrun_services;

namespace jitrun::detail {

[[noreturn, gnu::cold]] inline void fail(const char* message, const char* file, int line) {
  jitrun_services->fail(message, file, line);
  __builtin_unreachable();
}

}  // namespace jitrun::detail

#endif
