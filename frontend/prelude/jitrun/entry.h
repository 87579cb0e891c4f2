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

template <class Result>
JITRUN_INLINE auto call_with_services(const abi::Caller* caller, const abi::Slot* arguments) {
  if constexpr (is_same<Result, void>) {
    caller->call(caller, arguments, nullptr);
  } else {
    char bytes[sizeof(Result)];
    caller->call(caller, arguments, bytes);
    return read_value<value_t<Result>>({bytes});
  }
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
