// Compiles `__global__` source with NVRTC alone.
#pragma once

#include "runtime/compiler.h"

namespace jitrun::cuda {

Artifact compile_kernel_set(const Request& request, const KernelSet& set, Inspection* inspection);

}  // namespace jitrun::cuda
