// The C library functions, math aside, that NVRTC has built in.

#pragma once

#include <jitrun/integers.h>

#ifndef __CUDACC_RTC__
extern "C" {
int printf(const char* format, ...);
void* memcpy(void* to, const void* from, size_t size) noexcept;
void* memset(void* to, int byte, size_t size) noexcept;
void* malloc(size_t size) noexcept;
void free(void* memory) noexcept;
}
#endif

namespace std {
using ::free, ::malloc, ::memcpy, ::memset, ::printf;
}  // namespace std
