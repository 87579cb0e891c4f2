// Runs programs under jitrun and under g++, and compares every byte that they could reach.
#pragma once

#include <jitrun/target.hpp>

#include "tests/random/program.h"

namespace jitrun::test {

struct Verdict {
  enum class Kind : char {
    agrees,
    refused,  ///< By cuda, for a reason that the manual gives. This is no failure.
    invalid,  ///< The reference did not compile or run, so nothing was compared.
    differs,
    throws,
    crashes,  ///< Or hangs.
  };
  Kind kind = Kind::agrees;
  std::string detail;
  bool is_widened = false;
  bool has_parallel_loop = false;  ///< Says nothing on `cpu`, which does not report it.

  bool is_failure() const { return kind > Kind::refused; }
};

struct Trial {
  bool asks_for_lanes = false;  ///< Which may cost another compile.
  bool only_compiles = false;   ///< For cuda, where there is no GPU.
};

/// One for each program. They run in child processes, so that a crash is a verdict like any other.
std::vector<Verdict> judge(std::span<const Program> programs, const Trial& trial);

}  // namespace jitrun::test
