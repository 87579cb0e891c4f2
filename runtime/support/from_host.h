// Works around a disagreement between GCC and Clang over how small enumerations are passed.
#pragma once

#include <type_traits>

namespace jitrun {

/// An exported function calls this on a one-byte enumeration that it takes by value, before it
/// reads it. Clang assumes that the caller has cleared the rest of the register, but a host built
/// with GCC may leave anything there. The empty asm makes Clang forget that assumption.
template <class Enum>
  requires(std::is_enum_v<Enum> && sizeof(Enum) == 1)
Enum from_host(Enum value) noexcept {
  asm("" : "+r"(value));
  return value;
}

}  // namespace jitrun
