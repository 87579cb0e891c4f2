// Where a kernel runs.
#pragma once

#include <jitrun/export.hpp>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun {

enum class Target : std::uint8_t {
  cpu,        ///< The calling thread, with SIMD.
  parallel,   ///< All usable cores, with SIMD.
  cuda,       ///< An NVIDIA GPU.
  automatic,  ///< "auto": whichever of those is expected to be fastest. No report has this.
};

JITRUN_API std::string_view name(Target target) noexcept;
JITRUN_API std::ostream& operator<<(std::ostream& out, Target target);

/// Whether kernels can run on `target` here. If not, a call's TargetError says why.
JITRUN_API bool available(Target target);

/// One thing that a target relies on, as text for people: "driver", "580.95, for CUDA 13.0".
struct Fact {
  std::string name;
  std::string value;
};

/// The processors, compilers and drivers that `target` finds here, also if it cannot run.
JITRUN_API std::vector<Fact> survey(Target target);

}  // namespace jitrun
