// Compiles `__global__` source with NVRTC alone.
#pragma once

#include "runtime/contract/compiler.h"

namespace jitrun::cuda {

Artifact compile_kernel_set(const Request& request, const KernelSet& set);
std::string inspect_kernel_set(const Request& request, const KernelSet& set, Listing listing);

}  // namespace jitrun::cuda
