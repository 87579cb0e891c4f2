// Runs the reference of a `__global__` kernel, with a fiber for each thread of a block.
#pragma once

#include <jitrun/function.hpp>

#include "tests/random/shim/abi.h"

namespace jitrun::test {

/// Throws std::runtime_error if the threads wait for one another for ever.
void run_grid(shim::Entry entry, const shim::Argument* arguments, const LaunchConfig& shape);

}  // namespace jitrun::test
