// Writes a contraction anew, in the stages that the prelude's run_tiles() takes. See
// <jitrun/tiles.h>.
#pragma once

#include "frontend/loops/main_text.h"
#include "frontend/loops/plan.h"

namespace jitrun::frontend {

struct TilePlan {
  std::string code;    ///< See Schedule::tiles. It may be empty.
  std::string reason;  ///< Why it is, if the nest looks like a contraction.
};

TilePlan plan_tiles(const ParallelNest& nest, int id, LoopFacts& facts, const Settings& settings,
                    MainText& main);

}  // namespace jitrun::frontend
