// The atomicAdd family, for every 32- and 64-bit number type.
//
// Each function returns the old value and has relaxed order, as in CUDA. Being templates, they
// yield to NVRTC's built-in overloads and to any that a kernel defines itself.

#pragma once

#include <jitrun/constraints.h>
#include <jitrun/minmax.h>

namespace jitrun::detail {

template <class T>
concept AtomicNumber = Number<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept AtomicInteger = AtomicNumber<T> && Integer<T>;

// The same bits as an unsigned integer, for which NVRTC has the most overloads.
template <class T>
auto to_word(T value) {
  if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(unsigned, value);
  } else {
    return __builtin_bit_cast(unsigned long long, value);
  }
}

}  // namespace jitrun::detail

#define JITRUN_ATOMIC(name, Kind)   \
  template <jitrun::detail::Kind T> \
  T name(T* address, jitrun::detail::NonDeduced<T> value)

#ifdef __CUDACC_RTC__

namespace jitrun::detail {

template <class T>
auto* word_at(T* address) {
  return reinterpret_cast<decltype(to_word(*address))*>(address);
}

template <class T>
T atomic_load(T* address) {
  return *static_cast<volatile T*>(address);
}

template <class T>
bool compare_exchange(T* address, T& expected, T desired) {
  const auto wanted = to_word(expected);
  const auto found = atomicCAS(word_at(address), wanted, to_word(desired));
  expected = __builtin_bit_cast(T, found);
  return found == wanted;
}

}  // namespace jitrun::detail

#else

namespace jitrun::detail {

template <class T>
T atomic_load(T* address) {
  T value;
  __atomic_load(address, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
bool compare_exchange(T* address, T& expected, T desired) {
  return __atomic_compare_exchange(address, &expected, &desired, /*weak=*/false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED);
}

}  // namespace jitrun::detail

#endif

namespace jitrun::detail {

// For operations that have no instruction. The exchange compares bits, so a NaN ends the loop too.
template <class T, class Update>
T atomic_update(T* address, Update update) {
  T old = atomic_load(address);
  while (!compare_exchange(address, old, update(old))) continue;
  return old;
}

}  // namespace jitrun::detail

#ifdef __CUDACC_RTC__

#define JITRUN_ATOMIC_ON_WORD(name, Kind)                                 \
  JITRUN_ATOMIC(name, Kind) {                                             \
    using namespace jitrun::detail;                                       \
    return __builtin_bit_cast(T, name(word_at(address), to_word(value))); \
  }

// NVRTC lacks only the floating-point types, long and unsigned long.
#define JITRUN_ATOMIC_EXTREME(name, pick)                                     \
  JITRUN_ATOMIC(name, AtomicNumber) {                                         \
    using namespace jitrun::detail;                                           \
    if constexpr (is_same<T, long>)                                           \
      return name(reinterpret_cast<long long*>(address), value);              \
    else if constexpr (Integer<T>)                                            \
      return name(word_at(address), value);                                   \
    else                                                                      \
      return atomic_update(address, [=](T old) { return pick(old, value); }); \
  }

JITRUN_ATOMIC_ON_WORD(atomicAdd, AtomicInteger)
JITRUN_ATOMIC_ON_WORD(atomicAnd, AtomicInteger)
JITRUN_ATOMIC_ON_WORD(atomicOr, AtomicInteger)
JITRUN_ATOMIC_ON_WORD(atomicXor, AtomicInteger)
JITRUN_ATOMIC_ON_WORD(atomicExch, AtomicNumber)
JITRUN_ATOMIC_EXTREME(atomicMin, min)
JITRUN_ATOMIC_EXTREME(atomicMax, max)

JITRUN_ATOMIC(atomicSub, AtomicNumber) {
  if constexpr (jitrun::detail::Integer<T>) {
    return atomicAdd(address, 0 - jitrun::detail::to_word(value));
  } else {
    return atomicAdd(address, -value);
  }
}

#undef JITRUN_ATOMIC_ON_WORD
#undef JITRUN_ATOMIC_EXTREME

#else

JITRUN_ATOMIC(atomicAdd, AtomicNumber) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicSub, AtomicNumber) {
  return __atomic_fetch_sub(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicMin, AtomicNumber) {
  return __atomic_fetch_min(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicMax, AtomicNumber) {
  return __atomic_fetch_max(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicAnd, AtomicInteger) {
  return __atomic_fetch_and(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicOr, AtomicInteger) {
  return __atomic_fetch_or(address, value, __ATOMIC_RELAXED);
}
JITRUN_ATOMIC(atomicXor, AtomicInteger) {
  return __atomic_fetch_xor(address, value, __ATOMIC_RELAXED);
}

JITRUN_ATOMIC(atomicExch, AtomicNumber) {
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}

#endif

// Counts up to `value`, then wraps to 0.
JITRUN_ATOMIC(atomicInc, AtomicInteger) {
  return jitrun::detail::atomic_update(address, [=](T old) { return old >= value ? 0 : old + 1; });
}

// Counts down to 0, then wraps to `value`.
JITRUN_ATOMIC(atomicDec, AtomicInteger) {
  return jitrun::detail::atomic_update(
      address, [=](T old) { return old == 0 || old > value ? value : old - 1; });
}

#undef JITRUN_ATOMIC

template <jitrun::detail::AtomicNumber T>
T atomicCAS(T* address, jitrun::detail::NonDeduced<T> expected,
            jitrun::detail::NonDeduced<T> desired) {
  jitrun::detail::compare_exchange(address, expected, desired);
  return expected;
}
