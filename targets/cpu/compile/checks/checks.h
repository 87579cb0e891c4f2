// boundscheck and racecheck on the CPU, for jit functions and `__global__` kernels alike.
#pragma once

#include "runtime/options/settings.h"

namespace llvm {
class Module;
}

namespace jitrun::cpu {

/// Adds the checks that the settings ask for to unoptimised IR. `__shared__` variables must not
/// have been placed yet.
void add_checks(llvm::Module& module, const Settings& settings);

/// Makes threadIdx and its kin variables that a debugger can show.
void show_builtin_indices(llvm::Module& module);

}  // namespace jitrun::cpu
