// NVRTC has __builtin_bit_cast from 12.3 on. This stands in for it, though not in a constant.
#pragma once

#if defined(__CUDACC_RTC__) && !defined(__clang__)
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3

namespace jitrun::detail {

template <class To, class From>
To with_bits_of(const From& from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace jitrun::detail

#define __builtin_bit_cast(To, from) ::jitrun::detail::with_bits_of<To>(from)

#endif
#endif
