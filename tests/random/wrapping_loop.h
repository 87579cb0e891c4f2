// Loops whose index runs near the limits of its type, and often wraps round.
#pragma once

#include <string>

#include "tests/random/dice.h"

namespace jitrun::test {

/// A `for (...)` over `i`, in which the index, the bound and the step may each have any integer
/// type. It ends within a few hundred iterations, with no signed overflow.
std::string wrapping_loop(Dice& dice);

}  // namespace jitrun::test
