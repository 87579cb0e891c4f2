// Compiles jit functions and `__global__` kernels for the cuda target.
#pragma once

#include "runtime/contract/compiler.h"

namespace jitrun::cuda {

const Compiler& compiler();

}  // namespace jitrun::cuda
