#include "runtime/dispatch/geometry.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

Extents extents(const Dim3& size) { return {size.x == Dim3::unset ? 1 : size.x, size.y, size.z}; }

void check_extents(std::string_view kernel, const char* what, const Extents& size, int least,
                   const std::array<int, 3>& most) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] < least || size[axis] > most[axis]) {
      raise<ArgumentError>("{}: a {} of {} was requested, but its {} must be from {} to {}.",
                           kernel, what, join(size, " x "), "xyz"[axis], least, most[axis]);
    }
  }
}

}  // namespace

Geometry plan_launch(std::string_view kernel, const LaunchConfig& config,
                     const LaunchLimits& limits) {
  if (config.n ? static_cast<bool>(config.grid) : !config.grid || !config.block)
    raise<ArgumentError>("{}: give a launch both grid and block, or else n.", kernel);
  const std::int64_t shared = config.shared.value_or(0);
  if (shared < 0 || shared > limits.shared_bytes - limits.static_shared_bytes) {
    raise<ArgumentError>(
        "{}: {} bytes of shared memory were requested, beside the kernel's own {}, but a block's "
        "limit is {}.",
        kernel, shared, limits.static_shared_bytes, limits.shared_bytes);
  }
  const std::int64_t count = config.n.value_or(0);
  if (count < 0) raise<ArgumentError>("{}: n cannot be {}.", kernel, count);

  Geometry geometry{.grid = extents(config.grid), .block = extents(config.block), .shared = shared};
  if (!config.block) {
    const std::int64_t best = limits.best_block(shared);
    geometry.block[0] =
        count < best ? std::min(best, std::max<std::int64_t>(count + 31, 32) / 32 * 32) : best;
  }
  check_extents(kernel, "block", geometry.block, 1, limits.block);
  const std::int64_t threads = geometry.threads();
  if (threads > limits.threads) {
    raise<ArgumentError>(
        "{}: a block of {} threads was requested, but this kernel's limit is {}{}.", kernel,
        threads, limits.threads, limits.threads_reason);
  }
  if (!config.grid) {
    if (threads != geometry.block[0])
      raise<ArgumentError>("{}: with n, the block has one dimension.", kernel);
    geometry.grid[0] = (count / threads) + static_cast<int>(count % threads != 0);
  }
  check_extents(kernel, "grid", geometry.grid, 0, limits.grid);
  return geometry;
}

}  // namespace jitrun
