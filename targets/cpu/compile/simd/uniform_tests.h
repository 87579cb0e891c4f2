// Scalar tests of a condition such as `i < n`, on which the lanes of most gangs agree.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// Each is a scalar bool. If neither is true, the lanes may agree all the same.
struct UniformTest {
  Value* all_true;
  Value* all_false;

  UniformTest operator!() const { return {all_false, all_true}; }
};

/// Some lane must be active, but it speaks of all. Empty if only the lanes' own values can tell.
std::optional<UniformTest> test_unanimity(Value* condition, Values& values);

}  // namespace jitrun::simd
