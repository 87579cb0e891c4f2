// Runs a program twice, and compares every byte that it could reach.
#pragma once

#include <jitrun/target.hpp>

#include "tests/random/program.h"

namespace jitrun::test {

struct Verdict {
  enum class Kind : char {
    agrees,
    invalid,  ///< The reference did not compile or run, so nothing was compared.
    differs,
    throws,
    crashes,  ///< Or hangs.
  };
  Kind kind = Kind::agrees;
  std::string detail;
  bool is_widened = false;
};

struct Trial {
  Target target = Target::cpu;  ///< Of the optimised code. The reference is `cpu` with `opt=0`.
  bool asks_for_lanes = false;  ///< Which may cost another compile.
};

/// On CPU targets this happens in a child process, so that a crash is a verdict like any other.
Verdict judge(const Program& program, const Trial& trial);

}  // namespace jitrun::test
