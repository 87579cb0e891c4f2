// Splits and exchanges the loops that no schedule suits as they are written. The result is
// source again, which is then planned and scheduled as if the user had written it.
#pragma once

#include "frontend/loops/main_text.h"
#include "frontend/loops/plan.h"

namespace jitrun::frontend {

struct Restructured {
  /// The main file. A copy of some code has the line and the column of its original.
  std::string text;
  std::set<std::string_view> headers;  ///< Of the prelude, which the new code needs.
  std::vector<Diagnostic> notes;       ///< What was done to each nest.
  bool needs_flat_text = false;        ///< Some nest is in a macro or a header. The text is void.
};

/// Nothing, if every nest is best as it is. Each round moves a loop out by one level. Only the
/// first expands arrays, since that leaves the original nest beside the new ones.
std::optional<Restructured> restructure_loops(const LoopPlan& plan, LoopFacts& facts,
                                              const Settings& settings, std::string_view main,
                                              bool is_first_round);

}  // namespace jitrun::frontend
