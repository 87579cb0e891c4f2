// The way of last resort: one instruction, repeated for each active lane in order.
#pragma once

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// `mask` is not empty. Returns the wide form of the results, if there are any.
Value* lane_by_lane(Instruction& instruction, Values& values, Value* mask);

/// The same with no loop, for a plain load or store of a type that has a packed_size(). Inactive
/// lanes are sent somewhere harmless. A strided address must be regular.
Value* access_each_lane(Instruction& load_or_store, Values& values, Value* mask);

/// For such a load or store too, at any addresses. The loop is in a function that all accesses of
/// that type share, which is a little slower and far less code.
Value* access_out_of_line(Instruction& load_or_store, Values& values, Value* mask);

}  // namespace jitrun::simd
