// Spells the parts that wrappers share.
#pragma once

#include "runtime/dispatch/builder.h"
#include "runtime/forms/broadcast.h"

namespace jitrun::forms {

/// What wrappers call their output, where the user's function has no name for it.
inline constexpr const char* output_name = "jitrun_out";

/// The elements of `view`, as `param` spells them if they are its own type.
std::string element_spelling(const View& view, const ParameterInfo& param);
/// "::ndarray<const float, 2> x".
std::string array_parameter(std::string_view name, std::string_view element, int rank,
                            bool read_only);
std::string cast(std::string_view type, std::string_view value);
/// The wrapper itself. `body` has one statement or loop header on each line.
Wrapper wrapper_function(const std::vector<std::string>& parameters, std::string_view body);

/// The index of the loop at depth `axis`.
std::string loop_index(int axis);
/// The header of that loop, over prange(`bounds`).
std::string loop_header(int axis, std::string_view bounds);
/// The headers of all the loops. The wrapper's parameters for the operands have these `names`.
std::string loop_headers(const BroadcastLoops& loops, const std::vector<std::string>& names);
/// Operand `k`'s subscripts within those loops, for its compact view.
std::vector<std::string> subscripts(const BroadcastLoops& loops, std::size_t k);

}  // namespace jitrun::forms
