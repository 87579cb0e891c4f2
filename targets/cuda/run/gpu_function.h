// A jit function on cuda: host code that launches a kernel for each parallel loop.
#pragma once

#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

std::unique_ptr<Callable> load_gpu_function(Device& device, const Artifact& artifact,
                                            const Settings& settings, const Log& log);

}  // namespace jitrun::cuda
