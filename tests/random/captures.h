// Uses of a loop's surroundings that change if its body is moved into a lambda carelessly.
#pragma once

#include "tests/random/indirection.h"

namespace jitrun::test {

/// Returns an integer for the loop's body that depends on an outer object's address, its dynamic
/// type or its declared type. `array` names a parameter.
std::string observe_surroundings(Outline& outline, Indirection& indirection,
                                 const std::string& array);

/// Has the loop store the address of an outer variable, and writes through it afterwards.
void leak_address(Outline& outline, Indirection& indirection);

/// Moves the function's body into a helper, a template or a member function. Returns an integer
/// that the loop can work out only there.
std::string move_out_of_entry(Outline& outline);

}  // namespace jitrun::test
