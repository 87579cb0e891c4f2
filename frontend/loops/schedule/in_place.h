// Finds the loops that, on one thread, need nothing that parallel_for offers.
//
// Outlining a loop's body is a third of a small kernel's compile. It buys threads, gangs of lanes
// and private copies. Straight arithmetic on consecutive elements gets its lanes from LLVM anyway.
#pragma once

#include "frontend/loops/plan.h"

namespace jitrun::frontend {

bool may_stay_in_place(const ParallelNest& nest);

}  // namespace jitrun::frontend
