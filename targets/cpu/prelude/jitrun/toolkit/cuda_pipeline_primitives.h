// A thread's asynchronous copies. Each is done at once, so there is nothing to wait for.
#pragma once

JITRUN_INTRINSIC void __pipeline_memcpy_async(void* to, const void* from, size_t size,
                                              size_t zeros = 0) {
  __builtin_memcpy(to, from, size - zeros);
  __builtin_memset(static_cast<char*>(to) + size - zeros, 0, zeros);
}
JITRUN_INTRINSIC void __pipeline_commit() {}
JITRUN_INTRINSIC void __pipeline_wait_prior(size_t) {}
