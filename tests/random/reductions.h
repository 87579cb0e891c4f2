// Outer variables that a loop updates: reductions, and what only looks like one.
#pragma once

#include "tests/random/indirection.h"

namespace jitrun::test {

/// An update of #L that gives the same bits in any order of the iterations.
Rule exact_update(Dice& dice);

/// Adds a variable that the loop updates, and reports it afterwards.
void add_accumulator(Outline& outline, Indirection& indirection);

/// Adds a global that records the order of the iterations, through a call that is easy to miss.
/// For plain loops only.
void add_hidden_effect(Outline& outline);

}  // namespace jitrun::test
