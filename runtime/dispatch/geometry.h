// The shape of a launch, checked against a target's limits.
#pragma once

#include <jitrun/function.hpp>

#include <functional>

namespace jitrun {

using Extents = std::array<std::int64_t, 3>;

struct Geometry {
  Extents grid, block;
  std::int64_t shared;

  std::int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  std::int64_t threads() const { return block[0] * block[1] * block[2]; }
};

/// What one kernel allows on one device. The defaults are those of every CUDA GPU.
struct LaunchLimits {
  std::array<int, 3> grid{0x7FFF'FFFF, 0xFFFF, 0xFFFF};
  std::array<int, 3> block{1024, 1024, 64};
  int threads;
  std::string threads_reason;  ///< Such as " (it has 128 registers a thread)", or empty.
  int shared_bytes;            ///< Static and dynamic together.
  int static_shared_bytes;
  /// The size of block for a launch that gives only `n`, by its dynamic shared memory.
  std::function<int(std::int64_t)> best_block;
};

/// Throws ArgumentError, with the limit and the request.
Geometry plan_launch(std::string_view kernel, const LaunchConfig& config,
                     const LaunchLimits& limits);

}  // namespace jitrun
