// The SIMD engine's entry point: from a function for one lane to a function for a gang.
#pragma once

#include "targets/cpu/compile/simd/ir.h"
#include "targets/llvm/optimizer.h"

namespace jitrun::simd {

struct WidenOptions {
  unsigned fewest_lanes = 1;
  unsigned most_lanes = simd::most_lanes;
  /// Widen it even if it seems faster without.
  bool at_any_cost = false;
  std::uint64_t most_stack_bytes = 256 << 10;
  bool may_leave_to_llvm = true;
  /// It will run only where the inner loops' floating-point reductions fill no vector.
  bool sums_are_short = false;
};

struct Gang {
  Function* function = nullptr;
  unsigned lanes = 1;
  /// With fewer lanes than this at work, scalar code is faster.
  unsigned break_even = 1;
  /// Why there is no function. It is empty if LLVM's own vectoriser should do better.
  std::string reason;
  bool has_inner_loop = false;
};

/// Adds a widened copy of `scalar`, which returns void and whose arguments all lanes share.
Gang widen(Function& scalar, codegen::Optimizer& optimizer, const WidenOptions& options);

/// For a function that widen() has made, once optimising is done.
void finish_gang(Function& function);

}  // namespace jitrun::simd
