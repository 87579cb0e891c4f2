// What CUDA gives a `__global__` kernel, for g++. Each thread is a fiber of tests/random/grid.cpp.
#pragma once

#include "function.h"

namespace shim {

inline const Thread* const* running;

inline const Thread& self() { return **running; }

template <class T>
WarpValues exchange(unsigned mask, T value) {
  unsigned long bits = 0;
  memcpy(&bits, &value, sizeof value);
  return self().sync_warp(mask, bits);
}

/// The value of the lane `source`. A lane keeps its own if `source` is past the end of its segment.
template <class T>
T shuffle(unsigned mask, T value, int source, int width) {
  const WarpValues values = exchange(mask, value);
  if (source < (self().lane & -width) + width)
    memcpy(&value, &values.of_lane[source], sizeof value);
  return value;
}

/// Folds `combine(result, lane, that lane's value)` over the lanes that are present.
template <class T, class Combine>
T fold(unsigned mask, T value, T result, Combine combine) {
  const WarpValues values = exchange(mask, value);
  for (int lane = 0; lane < warp_size; ++lane) {
    if (values.present >> lane & 1) result = combine(result, lane, T(values.of_lane[lane]));
  }
  return result;
}

inline unsigned lanes_with(unsigned mask, unsigned value, unsigned wanted) {
  return fold(mask, value, 0u, [=](unsigned lanes, int lane, unsigned x) {
    return lanes | unsigned(x == wanted) << lane;
  });
}

}  // namespace shim

#define __global__
// Blocks run one after another. Unlike `static`, this may follow `extern`.
#define __shared__ thread_local
#define threadIdx shim::self().thread_index
#define blockIdx shim::self().block_index
#define blockDim shim::self().block_size
#define gridDim shim::self().grid_size

inline void __syncthreads() { shim::self().sync_block(false); }
inline int __syncthreads_count(bool vote) { return shim::self().sync_block(vote).yes; }
inline int __syncthreads_or(bool vote) { return shim::self().sync_block(vote).yes != 0; }
inline int __syncthreads_and(bool vote) { return shim::self().sync_block(vote).no == 0; }

inline void __syncwarp(unsigned mask) { shim::exchange(mask, 0); }
inline unsigned __ballot_sync(unsigned mask, bool vote) { return shim::lanes_with(mask, vote, 1); }
inline int __any_sync(unsigned mask, bool vote) { return shim::lanes_with(mask, vote, 1) != 0; }
inline int __all_sync(unsigned mask, bool vote) { return shim::lanes_with(mask, vote, 0) == 0; }
inline unsigned __match_any_sync(unsigned mask, int x) { return shim::lanes_with(mask, x, x); }

inline unsigned __reduce_add_sync(unsigned mask, unsigned value) {
  return shim::fold(mask, value, 0u, [](unsigned sum, int, unsigned x) { return sum + x; });
}
inline int __reduce_min_sync(unsigned mask, int value) {
  return shim::fold(mask, value, value, [](int least, int, int x) { return min(least, x); });
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width) {
  return shim::shuffle(mask, value, (shim::self().lane & -width) + source % width, width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int by, int width) {
  const int lane = shim::self().lane;
  return shim::shuffle(mask, value, lane % width < by ? lane : lane - by, width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int by, int width) {
  return shim::shuffle(mask, value, shim::self().lane + by, width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width) {
  return shim::shuffle(mask, value, shim::self().lane ^ bits, width);
}
