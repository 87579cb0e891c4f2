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

Estimate estimate(const Flow& flow, const Shapes& shapes, const Isa& isa,
                  FunctionAnalysisManager& analyses);

}  // namespace jitrun::simd
