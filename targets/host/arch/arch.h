// What running code needs of the processor's architecture. A folder beside this has it for each.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "runtime/contract/machine.h"

namespace jitrun::host {

const std::string& processor_name();
/// The model and every feature that the compiler may rely on. Throws OptionError for a bad
/// JITRUN_SIMD.
const std::string& processor_identity();

/// The names of the feature sets that a bundle's code may rely on, from the least.
std::span<const std::string_view> processor_levels();
/// The highest of them that this processor has, and JITRUN_SIMD allows.
std::string_view own_level();
/// Any processor of that level.
Machine machine_of_level(const std::string& level);

/// Tells the core that this thread is spinning.
void pause();

/// The calling thread's rounding mode and its treatment of subnormal numbers.
unsigned floating_point_mode();
void set_floating_point_mode(unsigned mode);

/// Suspended code: its stack pointer, above which lie its registers.
using Context = void*;

/// Where to go on, and what the call that suspended there is to return.
struct Resumption {
  Context context;
  unsigned result;
};

/// Runs on the stack of the code that is suspending. If it throws, nothing is suspended.
using Chooser = Resumption (*)(void* state, unsigned a, unsigned b, unsigned c, Context suspended);

/// Suspends the caller, and resumes whatever `choose` returns, which may be the caller.
extern "C" unsigned jitrun_suspend(void* state, unsigned a, unsigned b, unsigned c, Chooser choose);

/// A context that will call main(argument) on the stack below `top`. `main` must not return.
Context make_context(std::byte* top, void (*main)(void*), void* argument);

}  // namespace jitrun::host
