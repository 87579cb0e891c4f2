// Rewrites parallel loops, in the source text, as calls of the prelude's parallel_for.
#pragma once

#include "frontend/loops/bool_reads.h"
#include "frontend/loops/schedule/schedule.h"

namespace jitrun::frontend {

/// Returns the main file, whose text is `main`, with every line where it was. Returns nothing if
/// some loop is in a header or comes from a macro; the flattened source has neither.
std::optional<std::string> rewrite_loops(const LoopPlan& plan, const Schedules& schedules,
                                         llvm::ArrayRef<BoolRead> bool_reads,
                                         std::string_view main);

}  // namespace jitrun::frontend
