// Decides how each parallel nest and the loops within it are laid onto threads and lanes.
//
// What is legal is decided here, for all sizes. The prelude and the runtime choose among that when
// the loop starts and its sizes are known.
#pragma once

#include "frontend/loops/main_text.h"
#include "frontend/loops/plan.h"

namespace jitrun::frontend {

/// What a nest's call of parallel_for gains. By default, nothing.
struct Schedule {
  /// A statement that may run the nest in tiles, and sets `jitrun_tiled` if it does.
  std::string tiles;
  /// The prelude's InnerLoops, if some are spread.
  std::string inner_loops;
  /// If the innermost loop crosses the rows of an array: how many of a warp's 32 lanes should lie
  /// along the loop around it instead. Otherwise 0.
  int lanes_across = 0;
  /// The arrays whose atomic updates may go to a private copy first.
  std::map<std::string, Operator> gathered;
  /// On a GPU, the matrices of which each iteration reads its own row, many times over.
  std::set<std::string> reread;
  bool tests_strides = false;  ///< See Schedules::tests_strides.
  /// There is no such call: the loop stays where it is.
  bool is_in_place = false;
};

struct Schedules {
  std::map<std::size_t, Schedule> by_nest;  ///< The keys are places in LoopPlan::parallel.
  std::vector<Replacement> edits;           ///< Those that spread inner loops.
  /// What to add to a parallel loop's line in the report, or to say instead of an inner loop's.
  std::map<clang::SourceLocation, std::string> notes;
  /// Some schedule was given up because its code is in a macro or a header.
  bool needs_flat_text = false;
  /// The arguments are contiguous but some views may not be, so each loop has a copy for each case.
  bool tests_strides = false;

  Schedule of(std::size_t nest) const {
    const auto found = by_nest.find(nest);
    Schedule schedule = found != by_nest.end() ? found->second : Schedule{};
    schedule.tests_strides = tests_strides;
    return schedule;
  }
};

/// Null if the settings allow them.
const char* why_no_schedules(const Settings& settings);

/// `main` is the text of the main file.
Schedules schedule_loops(const LoopPlan& plan, LoopFacts& facts, const Settings& settings,
                         std::string_view main);

}  // namespace jitrun::frontend
