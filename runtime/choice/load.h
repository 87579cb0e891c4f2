// The size of one call, and what it would take on each target if nothing had been measured.
#pragma once

#include <jitrun/function.hpp>

#include "runtime/contract/module_info.h"

namespace jitrun::choice {

struct Load {
  std::uint64_t bytes = 0;     ///< Of all the arrays.
  std::uint64_t elements = 0;  ///< Of the largest array, or the threads of a launch.
  int rank = 0;                ///< Of that array.
  std::uint64_t count = 0;     ///< The largest integer argument, which may count steps or samples.
  bool is_on_gpu = false;      ///< Some array is.

  /// The call's time is taken to grow in proportion to this.
  std::uint64_t size() const {
    return std::max<std::uint64_t>(bytes > 1024 ? bytes : count, bytes) + 1;
  }
};

Load load_of(std::span<const Arg> args, const CallOptions& options);
Load load_of(std::span<const Arg> args, const LaunchConfig& config);

/// Rough figures for today's hardware, in nanoseconds.
class Model {
 public:
  /// `outer_loops` are the ones that the target wraps around the function, as for an array form.
  Model(Workload workload, bool has_outer_loops, int threads)
      : workload_(workload), has_outer_loops_(has_outer_loops), threads_(threads) {}

  /// The time on one core.
  double serial_time(const Load& load) const;
  /// What a time that was measured on a CPU target says of that.
  double serial_time(Target target, double measured) const;
  double time(Target target, const Load& load, double serial_time) const;

 private:
  Workload workload_;
  bool has_outer_loops_;
  int threads_;
};

}  // namespace jitrun::choice
