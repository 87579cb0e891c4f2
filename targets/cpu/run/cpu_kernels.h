// `__global__` kernels on the CPU: checks a launch, and spreads its blocks over threads.
#pragma once

#include "runtime/contract/backend.h"

namespace jitrun::cpu {

std::unique_ptr<Launchable> load_cpu_kernels(const Artifact& artifact, const Settings& settings,
                                             const abi::Services& services, int threads);

}  // namespace jitrun::cpu
