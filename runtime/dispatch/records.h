// Arguments for parameters that are structs of arrays. A signature lists such a parameter's members
// as parameters of their own, so all that follows treats each as it would any argument.
#pragma once

#include <algorithm>

#include "runtime/access.h"
#include "runtime/contract/artifact.h"

namespace jitrun {

inline bool has_records(std::span<const Arg> args) {
  return std::ranges::any_of(
      args, [](const Arg& arg) { return Access::kind(arg) == Access::ArgKind::record; });
}

/// The arguments with each record's members in its place. Throws ArgumentError unless some overload
/// has structs of those sizes there.
std::vector<Arg> spread_records(std::string_view function, const std::vector<Signature>& overloads,
                                std::span<const Arg> args);

}  // namespace jitrun
