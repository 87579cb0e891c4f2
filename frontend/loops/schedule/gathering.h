// Finds the arrays whose atomic updates may be gathered in a private copy, and applied later.
#pragma once

#include "frontend/loops/plan.h"

namespace jitrun::frontend {

/// By name. The nest reaches each only to update it with that operator, and uses no old value.
std::map<std::string, Operator> find_gathered_arrays(const ParallelNest& nest, LoopFacts& facts);

}  // namespace jitrun::frontend
