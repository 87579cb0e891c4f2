// Scalar tests of a condition such as `i < n`, on which the lanes of most gangs agree.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// Two scalar bools. They are conservative: both may be false even though the lanes agree.
struct UniformTest {
  Value* all_true;
  Value* all_false;

  UniformTest operator!() const { return {all_false, all_true}; }
};

/// Requires at least one active lane. The answer covers inactive lanes too. Empty if the condition
/// cannot be decided from scalars.
std::optional<UniformTest> uniform_test(Value* condition, Values& values);

}  // namespace jitrun::simd
