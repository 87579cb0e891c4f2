// Compiles `__global__` kernels for the CPU.
#pragma once

#include "runtime/compiler.h"

namespace jitrun::cpu {

Artifact compile_grid(const Request& request, const KernelSet& set, Inspection* inspection);

}  // namespace jitrun::cpu
