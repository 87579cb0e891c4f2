// A group's copy. Each thread's share is done at once, so waiting is just a barrier.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class T>
JITRUN_INLINE inline void memcpy_async(const auto& group, T* to, size_t room, const T* from,
                                       size_t count) {
  for (size_t k = group.thread_rank(); k < min(room, count); k += group.size()) to[k] = from[k];
}

template <class T>
JITRUN_INLINE inline void memcpy_async(const auto& group, T* to, const T* from, size_t bytes) {
  size_t whole = 0;
  if constexpr (requires { sizeof(T); }) {
    memcpy_async(group, to, bytes / sizeof(T), from, bytes / sizeof(T));
    whole = bytes - bytes % sizeof(T);
  }
  memcpy_async(group, reinterpret_cast<char*>(to) + whole, bytes - whole,
               reinterpret_cast<const char*>(from) + whole, bytes - whole);
}

JITRUN_INLINE inline void wait(const auto& group) { group.sync(); }

template <unsigned Pending>
JITRUN_INLINE inline void wait_prior(const auto& group) {
  group.sync();
}

}  // namespace cooperative_groups
