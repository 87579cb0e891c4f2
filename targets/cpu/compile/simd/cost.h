// Whether a function is worth widening, and for how many lanes.
#pragma once

#include <llvm/IR/PassManager.h>

#include "targets/cpu/compile/simd/isa.h"
#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

/// Enough to fill a register with the usual element, and more where a loop waits on its results.
unsigned choose_lanes(const Flow& flow, const Shapes& shapes, const Isa& isa);

/// Whether it is one loop of straight arithmetic on arrays, which LLVM's vectoriser does best.
bool is_plain_loop(const Flow& flow, const Shapes& shapes);

struct Estimate {
  /// How many lanes must be active for a gang to match scalar code.
  double break_even;
  /// What most holds the gang back, in words for the user.
  StringRef handicap;
};

Estimate estimate(const Flow& flow, const Shapes& shapes, const Isa& isa,
                  FunctionAnalysisManager& analyses);

}  // namespace jitrun::simd
