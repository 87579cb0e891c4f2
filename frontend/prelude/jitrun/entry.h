// What the generated entry point uses to unpack arguments and to hand back the result.
#pragma once

#include <jitrun/prelude.h>

namespace jitrun::detail {

template <class T>
JITRUN_INLINE T read_value(const abi::Slot& slot) {
  struct Bytes {
    char bytes[sizeof(T)];
  };
  return __builtin_bit_cast(T, *static_cast<const Bytes*>(slot.data));
}

template <class T>
JITRUN_INLINE void write_result(void* result, const T& value) {
  __builtin_memcpy(result, __builtin_addressof(value), sizeof(T));
}

/// For a result with arrays in it. The runtime takes over their references.
template <class T>
JITRUN_INLINE void hand_over_result(void* result, T value) {
  union Kept {
    T value;
    ~Kept() {}
  } kept{static_cast<T&&>(value)};
  write_result(result, kept.value);
}

}  // namespace jitrun::detail
