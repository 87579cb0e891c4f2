// Loads and stores with cache hints, fences, and the atomics that jit functions lack.
#pragma once

#include <jitrun/base.h>
#include <jitrun/vectors.h>

#define JITRUN_LOAD(name)                         \
  template <class T>                              \
  JITRUN_INLINE inline T name(const T* address) { \
    return *address;                              \
  }
#define JITRUN_STORE(name)                                                          \
  template <class T>                                                                \
  JITRUN_INLINE inline void name(T* address, jitrun::detail::NonDeduced<T> value) { \
    *address = value;                                                               \
  }

JITRUN_LOAD(__ldg)
JITRUN_LOAD(__ldca)
JITRUN_LOAD(__ldcg)
JITRUN_LOAD(__ldcs)
JITRUN_LOAD(__ldlu)
JITRUN_STORE(__stwb)
JITRUN_STORE(__stcg)
JITRUN_STORE(__stcs)
JITRUN_STORE(__stwt)

#undef JITRUN_LOAD
#undef JITRUN_STORE

// Each call must fetch the value anew.
template <class T>
JITRUN_INLINE inline T __ldcv(const T* address) {
  __atomic_signal_fence(__ATOMIC_ACQUIRE);
  return *address;
}

// All the threads of a block run on one thread of the processor.
JITRUN_INTRINSIC void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
JITRUN_INTRINSIC void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
JITRUN_INTRINSIC void __threadfence_system() { __threadfence(); }

JITRUN_INTRINSIC ushort atomicCAS(ushort* address, ushort expected, ushort desired) {
  jitrun::detail::compare_exchange(address, expected, desired);
  return expected;
}

// As on the GPU, each element is updated on its own.
JITRUN_INTRINSIC float2 atomicAdd(float2* address, float2 v) {
  return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y)};
}
JITRUN_INTRINSIC float4 atomicAdd(float4* address, float4 v) {
  return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y), atomicAdd(&address->z, v.z),
          atomicAdd(&address->w, v.w)};
}

// NVIDIA's forms of GCC's built-in atomics. The scope is dropped: each covers the whole process.
#define __NV_ATOMIC_RELAXED __ATOMIC_RELAXED
#define __NV_ATOMIC_CONSUME __ATOMIC_CONSUME
#define __NV_ATOMIC_ACQUIRE __ATOMIC_ACQUIRE
#define __NV_ATOMIC_RELEASE __ATOMIC_RELEASE
#define __NV_ATOMIC_ACQ_REL __ATOMIC_ACQ_REL
#define __NV_ATOMIC_SEQ_CST __ATOMIC_SEQ_CST
#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)
#define __nv_atomic_load_n(at, order, ...) __atomic_load_n(at, order)
#define __nv_atomic_store_n(at, x, order, ...) __atomic_store_n(at, x, order)
#define __nv_atomic_exchange_n(at, x, order, ...) __atomic_exchange_n(at, x, order)
#define __nv_atomic_fetch_add(at, x, order, ...) __atomic_fetch_add(at, x, order)
#define __nv_atomic_fetch_sub(at, x, order, ...) __atomic_fetch_sub(at, x, order)
#define __nv_atomic_fetch_and(at, x, order, ...) __atomic_fetch_and(at, x, order)
#define __nv_atomic_fetch_or(at, x, order, ...) __atomic_fetch_or(at, x, order)
#define __nv_atomic_fetch_xor(at, x, order, ...) __atomic_fetch_xor(at, x, order)
#define __nv_atomic_fetch_min(at, x, order, ...) __atomic_fetch_min(at, x, order)
#define __nv_atomic_fetch_max(at, x, order, ...) __atomic_fetch_max(at, x, order)
#define __nv_atomic_compare_exchange_n(at, expected, x, weak, success, failure, ...) \
  __atomic_compare_exchange_n(at, expected, x, weak, success, failure)

#define JITRUN_IN_SCOPE(name, scope)                                 \
  template <class T, class... Values>                                \
  JITRUN_INLINE inline T name##scope(T* address, Values... values) { \
    return name(address, values...);                                 \
  }
#define JITRUN_SCOPED(name) JITRUN_IN_SCOPE(name, _block) JITRUN_IN_SCOPE(name, _system)

JITRUN_SCOPED(atomicAdd)
JITRUN_SCOPED(atomicSub)
JITRUN_SCOPED(atomicMin)
JITRUN_SCOPED(atomicMax)
JITRUN_SCOPED(atomicAnd)
JITRUN_SCOPED(atomicOr)
JITRUN_SCOPED(atomicXor)
JITRUN_SCOPED(atomicInc)
JITRUN_SCOPED(atomicDec)
JITRUN_SCOPED(atomicExch)
JITRUN_SCOPED(atomicCAS)

#undef JITRUN_IN_SCOPE
#undef JITRUN_SCOPED
