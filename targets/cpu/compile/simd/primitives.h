// What the primitives of ir.h do in a gang.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// The result is scalar where the call's shape is uniform or strided, and else wide.
Value* widen_primitive(CallInst& call, Values& values, Value* mask);

}  // namespace jitrun::simd
