// Results in a few lines, for people.
#pragma once

#include "cli/call.h"

namespace jitrun::cli {

std::string as_text(const Outcome& outcome);

/// Accumulated in double: a float64 or complex128 array of no dimensions.
Array sum_of(const Array& array);

inline double mebibytes(std::int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

/// Each line, after two spaces.
std::string indented(std::string_view text);

}  // namespace jitrun::cli
