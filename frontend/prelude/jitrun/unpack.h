// Calls a `__global__` kernel with the arguments that the runtime has put in slots.
#pragma once

#include <jitrun/entry.h>

namespace jitrun::detail {

/// Picks a kernel out of the functions that share its name.
template <class... P>
constexpr auto kernel_address(void (*kernel)(P...)) {
  return kernel;
}

template <class T>
struct Passed {
  using Data = const void* __restrict;
  JITRUN_INLINE static T from(const abi::Slot& slot) { return read_value<T>(slot); }
};
template <class T>
struct Passed<T*> {
  using Data = void*;
  JITRUN_INLINE static T* from(const abi::Slot& slot) { return (T*)slot.data; }
};
template <class T, int N>
struct Passed<ndarray<T, N>> {
  using Data = void*;
  JITRUN_INLINE static ndarray<T, N> from(const abi::Slot& slot) {
    return Arrays::make<T, N>(slot, (T*)slot.data);
  }
};

template <class Position, Position... K>
struct Unpacker {
  template <Position>
  using Numbers = const long* __restrict;

  // Under __restrict, the reads can move out of a loop over threads.
  template <auto Kernel, class... P>
  JITRUN_INLINE static void call(typename Passed<P>::Data... data, Numbers<K>... shape,
                                 Numbers<K>... strides) {
    [[clang::always_inline]] Kernel(Passed<P>::from({(void*)data, shape, strides})...);
  }
  template <auto Kernel, class... P>
  JITRUN_INLINE static void unpack(const abi::Slot* slots) {
    call<Kernel, P...>(slots[K].data..., slots[K].shape..., slots[K].strides...);
  }
};

template <auto Kernel, class... P>
JITRUN_INLINE void call_kernel(void (*)(P...), const abi::Slot* slots) {
  __make_integer_seq<Unpacker, int, sizeof...(P)>::template unpack<Kernel, P...>(slots);
}

}  // namespace jitrun::detail
