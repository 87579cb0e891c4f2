// Compiles jit functions for the cpu and parallel targets.
#pragma once

#include "runtime/contract/compiler.h"

namespace jitrun::cpu {

const Compiler& compiler();

}  // namespace jitrun::cpu
