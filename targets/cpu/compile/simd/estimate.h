// Whether a gang would beat scalar code.
#pragma once

#include <llvm/IR/PassManager.h>

#include "targets/cpu/compile/simd/ir.h"
#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

struct Estimate {
  /// How many lanes must be active for a gang to match scalar code.
  double break_even;
  /// What most holds the gang back, in words for the user.
  StringRef bottleneck;
};

/// See WidenOptions::sums_are_short.
Estimate estimate(const Flow& flow, const Shapes& shapes, const Isa& isa, bool sums_are_short,
                  FunctionAnalysisManager& analyses);

}  // namespace jitrun::simd
