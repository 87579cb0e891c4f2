// The VALUE of NAME=VALUE: a scalar, a list, a generator or a file.
#pragma once

#include "cli/data/elements.h"

namespace jitrun::cli {

/// A guarded array. A scalar is one of no dimensions. Throws ArgumentError.
Array read_value(const Parameter& parameter, std::string_view text, std::uint64_t seed);

/// The path in a VALUE such as "t.csv:price", or nothing if it names no file.
std::optional<std::string> file_in(std::string_view text);
bool is_generator(std::string_view text);

inline bool takes_only_arrays(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::array || parameter.kind == Parameter::Kind::pointer;
}

/// What lists, generators and text take: the parameter's own type, or float64.
ElementType element_type_for(const Parameter& parameter);

}  // namespace jitrun::cli
