// Math functions on whole vectors, from glibc's libmvec.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// Whether it calls a math function that this system has for vectors.
bool has_vector_math(const Instruction& instruction);
/// For a call that has_vector_math().
Value* widen_math(CallInst& call, Values& values, Value* mask);
/// Lets LLVM's own vectorisers use the same functions in the loops of `function`.
void offer_vector_math(Function& function, unsigned vector_bytes);

}  // namespace jitrun::simd
