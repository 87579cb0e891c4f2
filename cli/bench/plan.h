// Expands the lists on bench's command line into one command line for each case.
#pragma once

#include "cli/command_line.h"

namespace jitrun::cli {

struct Case {
  CommandLine line;                  ///< As `run` would take it.
  std::optional<std::int64_t> size;  ///< In a sweep.
  Words varied;                      ///< The -D values that come from lists.
  std::string variant;  ///< The flags that come from lists, as the user would type them.

  /// Such as "cuda with --block 64".
  std::string label() const {
    return variant.empty() ? line.target : line.target + " with " + variant;
  }
};

struct Plan {
  std::vector<Case> cases;  ///< By size, then by target, then by variant.
  std::size_t cases_per_size = 0;
  Words targets;
  bool targets_were_named = false;
  std::string swept;  ///< The name of the size.
  std::optional<std::int64_t> repeat;
};

Plan make_plan(const CommandLine& line, const BenchLine& extra);

}  // namespace jitrun::cli
