// The VALUE of NAME=VALUE: a scalar, a list, a generator or a file.
#pragma once

#include <variant>

#include "cli/elements.h"

namespace jitrun::cli {

/// An array, or a scalar as an Arg. Throws ArgumentError.
std::variant<Data, Arg> read_value(const Parameter& parameter, std::string_view text,
                                   std::uint64_t seed);

/// A count such as a grid's extent. `what` names it in the error.
std::int64_t read_count(std::string_view text, std::string_view what);
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace jitrun::cli
