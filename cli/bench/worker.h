// Measures in a child process. A wrong block size may crash a kernel or ruin the GPU's context;
// that ends the child, and a new one takes up the next case.
#pragma once

#include "cli/bench/measurement.h"
#include "cli/bench/plan.h"

namespace jitrun::cli {

/// One for each case. The caller must not have used the GPU, which a child then could not.
std::vector<Measurement> measure_all(const Plan& plan);

}  // namespace jitrun::cli
