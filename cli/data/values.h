// The VALUE of NAME=VALUE: a scalar, a list, a generator, a file, or zeros like another array.
#pragma once

#include <functional>

#include "cli/data/elements.h"

namespace jitrun::cli {

/// What a VALUE may depend on, beside its parameter.
struct ValueContext {
  std::uint64_t seed = 0;
  Words names;                                          ///< Those that may follow "like:".
  std::function<Array(const std::string&)> value_of{};  ///< For one of `names`.
};

/// The context in which "like:" may name any of `arrays`, which must outlive it.
ValueContext context_of(const std::vector<Named>& arrays, std::uint64_t seed);

/// A guarded array. A scalar is one of no dimensions. Throws ArgumentError.
Array read_value(const Parameter& parameter, std::string_view text, const ValueContext& context);

/// The path in a VALUE such as "t.csv:price", or nothing if it names no file.
std::optional<std::string> file_in(std::string_view text);
bool is_generator(std::string_view text);
inline bool is_like(std::string_view text) { return text.starts_with("like:"); }

inline bool takes_only_arrays(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::array || parameter.kind == Parameter::Kind::pointer;
}

/// What lists, generators and text take: the parameter's own type, or float64.
ElementType element_type_for(const Parameter& parameter);

}  // namespace jitrun::cli
