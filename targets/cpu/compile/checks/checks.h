// boundscheck and racecheck on the CPU, for jit functions and `__global__` kernels alike.
#pragma once

#include "runtime/compiler.h"

namespace llvm {
class Module;
}

namespace jitrun::cpu {

/// Adds the checks that the settings ask for, if any, to unoptimised IR; with `debug`, the built-in
/// indices as variables. `__shared__` variables must not have been placed yet.
void add_checks(llvm::Module& module, const Request& request);

}  // namespace jitrun::cpu
