// Matching arguments to parameters by type. This runs once for each new list of argument types.
#pragma once

#include <span>

#include "runtime/access.h"
#include "runtime/contract/artifact.h"

namespace jitrun {

/// Throws ArgumentError unless `signature` takes `count` arguments.
void check_count(std::string_view function, const Signature& signature, std::size_t count);

/// Returns `signature` cut to the arguments given, with every open type and rank decided by them.
/// Throws ArgumentError, naming `function`, the parameter and both types.
Signature bind_arguments(std::string_view function, const Signature& signature,
                         std::span<const Arg> args);

/// As bind_arguments(), for the overload that suits the arguments best.
Signature bind_best(std::string_view function, const std::vector<Signature>& overloads,
                    std::span<const Arg> args);

/// "float64[1000]", or "2.5 (float64)".
std::string describe(const Arg& arg);

/// "f: argument 'x' is <the argument>, but <problem>".
[[noreturn]] void refuse_argument(std::string_view function, const Parameter& parameter,
                                  const Arg& arg, std::string_view problem);

}  // namespace jitrun
