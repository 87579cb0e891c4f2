// Runs jit functions and `__global__` kernels on the cuda target.
#pragma once

#include "runtime/contract/backend.h"

namespace jitrun::cuda {

const Backend& backend();

}  // namespace jitrun::cuda
