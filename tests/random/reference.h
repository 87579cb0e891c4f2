// The right answer: a program's text as the system's g++ compiles it at -O0, with nothing of
// jitrun's. The headers in shim/ stand in for the prelude.
#pragma once

#include "tests/random/program.h"
#include "tests/random/shim/abi.h"

namespace jitrun::test {

struct Reference {
  shim::Entry entry = nullptr;  ///< Null if g++ refused the program,
  std::string error;            ///< and then this is what it said.
  std::shared_ptr<void> library;
};

/// One for each program. They share one run of g++, unless it refuses some of them.
std::vector<Reference> build_references(std::span<const Program> programs);

}  // namespace jitrun::test
