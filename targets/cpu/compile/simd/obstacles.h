// What keeps a function's lanes from running in step. Each reason is in words for the user.
#pragma once

#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

std::optional<StringRef> find_obstacle(const Function& function);
std::optional<StringRef> find_obstacle(const Flow& flow, const Divergence& divergence);

}  // namespace jitrun::simd
