// Calls a `__global__` kernel with the arguments that the runtime has put in slots.
#pragma once

#include <jitrun/entry.h>

/// What comes before this call is the same for all threads, and a row of them does it once.
extern "C" void __jitrun_begin_thread() noexcept;

namespace jitrun::detail {

/// Picks a kernel out of the functions that share its name.
template <class... P>
constexpr auto kernel_address(void (*kernel)(P...)) {
  return kernel;
}

template <class T>
struct Passed {
  JITRUN_INLINE static T from(const abi::Slot& slot) { return read_value<T>(slot); }
};
template <class T>
struct Passed<T*> {
  JITRUN_INLINE static T* from(const abi::Slot& slot) { return (T*)slot.data; }
};
template <class T, int N>
struct Passed<ndarray<T, N>> {
  JITRUN_INLINE static ndarray<T, N> from(const abi::Slot& slot) {
    return Arrays::make<T, N>(slot, (T*)slot.data);
  }
};

template <class Position, Position... K>
struct Unpacker {
  template <auto Kernel, class... P>
  JITRUN_INLINE static void call(const P&... arguments) {
    __jitrun_begin_thread();
    [[clang::always_inline]] Kernel(arguments...);
  }
  template <auto Kernel, class... P>
  JITRUN_INLINE static void unpack(const abi::Slot* slots) {
    call<Kernel, P...>(Passed<P>::from(slots[K])...);
  }
};

/// The first argument gives only the types: to take the address would keep the kernel out of line.
template <auto Kernel, class... P>
JITRUN_INLINE void call_kernel(void (*)(P...), const abi::Slot* slots) {
  __make_integer_seq<Unpacker, int, sizeof...(P)>::template unpack<Kernel, P...>(slots);
}

}  // namespace jitrun::detail
