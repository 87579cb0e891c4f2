// `__global__` kernels on a GPU, with every launch checked against the hardware's limits.
#pragma once

#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

std::unique_ptr<Launchable> load_gpu_kernels(Device& device, const Artifact& artifact);

}  // namespace jitrun::cuda
