// Bench's report for people.
#pragma once

#include "cli/bench/findings.h"

namespace jitrun::cli {

/// The devices, a table of times, why any case failed or differs, and the findings.
std::string as_text(const Comparison& comparison);

}  // namespace jitrun::cli
