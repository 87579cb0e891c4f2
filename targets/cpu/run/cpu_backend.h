// Runs jit functions on the cpu and parallel targets.
#pragma once

#include "runtime/contract/backend.h"

namespace jitrun::cpu {

const Backend& backend();

}  // namespace jitrun::cpu
