// What the runtime and the frontend need to know of a target. targets/traits.cpp has the answers.
#pragma once

#include <jitrun/target.hpp>

namespace jitrun {

struct TargetTraits {
  /// Its parallel loops run on a device: in memory of its own, in order on streams, and as code
  /// that has listings of its own. The code around them runs on the host.
  bool is_device = false;
  /// It runs iterations by the thousand, in warps, and gains by 16-byte accesses.
  bool has_warps = false;
  /// It runs a plain loop in parallel where that is proven safe. Otherwise only a prange.
  bool spreads_plain_loops = false;
  /// `fastmath` may be a list of LLVM's flags, and may assume that there is no NaN or infinity.
  bool has_fastmath_flags = false;
};

const TargetTraits& traits(Target target);

}  // namespace jitrun
