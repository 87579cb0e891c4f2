// A parallel loop as the host half passes it to the device half.
#pragma once

#include <jitrun/cuda_abi.h>
#include <jitrun/schedule.h>
#include <jitrun/tiles.h>
#include <jitrun/unit_strides.h>

namespace jitrun::detail {

template <class... Bindings>
struct Pack {
  template <class F, class... Done>
  JITRUN_INLINE void unpack(F&& f, Done&... done) {
    f(done...);
  }
};
template <class First, class... Rest>
struct Pack<First, Rest...> {
  First first;
  Pack<Rest...> rest;

  /// Calls f with all the bindings.
  template <class F, class... Done>
  JITRUN_INLINE void unpack(F&& f, Done&... done) {
    rest.unpack(f, done..., first);
  }
};

template <class First, class... Rest>
JITRUN_INLINE Pack<First, Rest...> prepend(const First& first, const Pack<Rest...>& rest) {
  return {first, rest};
}
JITRUN_INLINE inline Pack<> pack() { return {}; }
template <class First, class... Rest>
JITRUN_INLINE Pack<First, Rest...> pack(const First& first, const Rest&... rest) {
  return {first, pack(rest...)};
}

template <class Index, long Step>
JITRUN_INLINE const Axis<Index, Step>& innermost(const Axis<Index, Step>& space) {
  return space;
}
template <class Outer, class Inner>
JITRUN_INLINE const Inner& innermost(const Nest<Outer, Inner>& space) {
  return space.inner;
}

template <int Cost, bool Streams, class Space, class Body, class... B>
struct GpuJob {
  Space space;
  Body body;
  Pack<B...> bindings;

  using Innermost = value_t<decltype(innermost(space))>;
  static constexpr bool reduces = (B::reduces || ...), gathers = (B::gathers || ...);
  static constexpr bool shares_memory = Space::shares_memory;

  static constexpr bool has(int variant) {
    if (variant == abi::gpu::with_staged_rows) return (B::rereads || ...);
    return (Space::has_inner_loops || (variant & abi::gpu::in_teams) == 0) &&
           (gathers || (variant & abi::gpu::in_copies) == 0);
  }
  static constexpr long copy_alignment() {
    return (((B::gathers || B::rereads) && sizeof(typename B::Element) > 4) || ...) ? 8 : 4;
  }

  // How many consecutive iterations make a 16-byte access of the narrowest array.
  static constexpr long packet_size() {
    size_t narrowest = 16;
    ((narrowest = !B::reduces && sizeof(typename B::Element) < narrowest
                      ? sizeof(typename B::Element)
                      : narrowest),
     ...);
    return Streams && !gathers && Space::consecutive && 16 % narrowest == 0 && narrowest < 16
               ? 16 / narrowest
               : 0;
  }

  // Costlier iterations gain nothing by strips, and would only take longer to compile.
  static constexpr bool takes_strips() {
    constexpr int costliest = 200;
    return packet_size() == 0 && Cost != 0 && Cost <= costliest && Innermost::consecutive;
  }
};

template <class Shape, class Space, class Body>
struct TileJob {
  using Tiling = Shape;

  Space space;
  Body body;

  // Whether 64 states and their operands fit in a thread's registers, and are worth their code.
  static constexpr bool has_large_tiles =
      Planes<typename Tiling::State>::bytes_each <= 4 &&
      Planes<typename Tiling::Rows>::bytes_each + Planes<typename Tiling::Columns>::bytes_each <=
          8 &&
      Tiling::step_cost <= abi::gpu::costliest_unrolled_step;
};

/// Code for whole blocks, which the library's algorithms are made of.
template <class Body>
struct BlockJob {
  Body body;
};

/// Calls f(operator, the outer number, the private number) for each number that is reduced.
template <class F>
JITRUN_INLINE void for_each_reduced(const F&) {}
template <class F, class First, class... Rest>
JITRUN_INLINE void for_each_reduced(const F& f, First& first, Rest&... rest) {
  if constexpr (First::reduces) {
#ifdef __CUDACC_RTC__
    first.zip(first.value(), f);  // The outer variable is the host's.
#else
    first.zip(*first.outer, f);
#endif
  }
  for_each_reduced(f, rest...);
}

}  // namespace jitrun::detail
