// A thread's place in the grid, and the barriers of its block.
#pragma once

#include <jitrun/annotations.h>
#include <jitrun/vectors.h>

namespace jitrun::device {

// Properties, unlike macros, leave the variables' names free for a kernel's own locals and members.
template <int First>
struct BuiltinIndex {
  __declspec(property(get = get_x)) unsigned x;
  __declspec(property(get = get_y)) unsigned y;
  __declspec(property(get = get_z)) unsigned z;

  JITRUN_INLINE static unsigned get_x() { return __jitrun_index(First); }
  JITRUN_INLINE static unsigned get_y() { return __jitrun_index(First + 1); }
  JITRUN_INLINE static unsigned get_z() { return __jitrun_index(First + 2); }

  JITRUN_INLINE operator uint3() const { return {get_x(), get_y(), get_z()}; }
  JITRUN_INLINE operator dim3() const { return {get_x(), get_y(), get_z()}; }
};

}  // namespace jitrun::device

inline constexpr jitrun::device::BuiltinIndex<0> threadIdx;
inline constexpr jitrun::device::BuiltinIndex<3> blockIdx;
inline constexpr jitrun::device::BuiltinIndex<6> blockDim;
inline constexpr jitrun::device::BuiltinIndex<9> gridDim;
inline constexpr int warpSize = 32;

namespace jitrun::device {

JITRUN_INTRINSIC unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// Warps are runs of 32 threads in this order.
JITRUN_INTRINSIC unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

JITRUN_INTRINSIC unsigned lane() { return __jitrun_index(13); }

}  // namespace jitrun::device

JITRUN_INTRINSIC void __syncthreads() { __jitrun_barrier(0); }
JITRUN_INTRINSIC int __syncthreads_count(int predicate) { return __jitrun_barrier(predicate != 0); }
JITRUN_INTRINSIC int __syncthreads_or(int predicate) {
  return __jitrun_barrier(predicate != 0) != 0;
}
// Counts the false predicates, because threads that have returned have no say.
JITRUN_INTRINSIC int __syncthreads_and(int predicate) {
  return __jitrun_barrier(predicate == 0) == 0;
}
