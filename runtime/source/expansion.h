// Estimates what macros will make of a source, for a compiler that cannot be stopped midway.
#pragma once

#include "runtime/source/scan.h"

namespace jitrun {

/// Throws Rejection if an expression, or the source as a whole, would exceed its limit in tokens.
void check_expansion(const Scan& scan);

}  // namespace jitrun
