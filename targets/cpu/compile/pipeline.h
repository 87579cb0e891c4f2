// Every pass between Clang and machine code, for the cpu and parallel targets.
#pragma once

#include "runtime/contract/diagnostic.h"
#include "runtime/options/settings.h"
#include "targets/cpu/compile/grid/lowering.h"
#include "targets/cpu/compile/simd/sweeps.h"
#include "targets/llvm/pass.h"

namespace jitrun::cpu {

/// What the passes know of the program that they work on, and what they find out.
struct Compilation {
  const Settings& settings;
  Diagnostic anchor;  ///< Where a pass reports an error, by throwing Rejection.
  std::string entry;
  bool arguments_overlap = false;
  std::optional<GridLowering> grid{};  ///< For `__global__` kernels; nothing for a jit function.
  std::multimap<int, simd::SweepOutcome> sweeps{};
};

/// Why these options allow no gangs. Empty if they do.
std::string why_one_lane(const Settings& settings);

/// The passes refer to both arguments.
codegen::Pipeline make_pipeline(Compilation& compilation, codegen::Optimizer& optimizer);

}  // namespace jitrun::cpu
