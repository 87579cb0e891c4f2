// Which of a nest's inner loops are spread, in its own text and in the helpers that it calls.
#pragma once

#include "frontend/loops/schedule/inner_loop.h"
#include "frontend/loops/schedule/traffic.h"

namespace jitrun::frontend {

/// Where a function's text is, which a template's instantiations share.
inline clang::SourceLocation text_of(const clang::FunctionDecl& function) {
  return function.getBody()->getBeginLoc();
}

/// What the planners below work from, for one instantiation of a nest.
struct SpreadingTask {
  const ParallelNest& nest;
  const Traffic& traffic;
  LoopFacts& facts;
  const Settings& settings;
  MainText& main;
  /// The texts of the functions that must stay as they are.
  const std::set<clang::SourceLocation>& frozen;

  /// The definition of what `code` calls, if it is a helper whose text may be changed.
  const clang::FunctionDecl* helper_called_by(const clang::Stmt& code) const;
};

struct Spreading {
  /// See Schedule::inner_loops. It is empty if nothing is spread, and then so are the edits.
  std::string inner_loops;
  std::vector<Replacement> edits;  ///< To the nest's own text.
  std::map<const clang::FunctionDecl*, std::vector<Replacement>> helper_edits;
  /// The functions that a thread of a team calls on its own, and that must not expect a team.
  Functions called_alone;
  /// For each loop that was considered: why it is not spread, or nothing if it is.
  std::map<const clang::Stmt*, std::optional<std::string>> reasons;
};

/// On a GPU: a team of threads for each iteration of the nest.
Spreading plan_teams(const SpreadingTask& task);
/// On a CPU: the lanes of a vector for the innermost reductions.
Spreading plan_lanes(const SpreadingTask& task);

/// The prelude's InnerLoops. The strings are expressions of type double.
struct InnerLoopsText {
  std::set<std::string> trips;
  std::string largest_team = "1e9";
  bool shares_memory = false;
  bool has_ordered_sums = false;
  bool is_contiguous = true;
  bool has_passes = false;
  bool is_uniform = false;
  bool may_fail = false;
  bool is_ragged = false;

  std::string spell() const;
};

}  // namespace jitrun::frontend
