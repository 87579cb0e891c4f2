// Loads, stores and atomics for a gang. No inactive lane touches the program's memory.
#pragma once

#include "targets/cpu/compile/simd/flow.h"
#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

/// How a load or a store that is not uniform reaches its lanes' elements.
enum class Access {
  one_address,
  consecutive,
  reversed,
  strided,
  scattered,
  lane_by_lane,
};

Access access_of(const Instruction& load_or_store, const Shapes& shapes);

/// The step in elements, if the access is to every second, third or fourth element, as of a small
/// struct's member, and the processor can do it as one masked access. Otherwise 0.
unsigned short_step(const Instruction& load_or_store, const Shapes& shapes, const Isa& isa);

/// An access may need code for each lane, or a loop over the lanes in case its stride fails. If the
/// function has too many such, this marks those outside its deepest loops to be widened compactly.
void limit_access_code(const Flow& flow, const Shapes& shapes, const Isa& isa);

/// `mask` is not empty.
Value* widen_load(LoadInst& load, Values& values, Value* mask);
void widen_store(StoreInst& store, Values& values, Value* mask);
Value* widen_atomic(AtomicRMWInst& update, Values& values, Value* mask);

/// Whether a gang sums its lanes' terms, and updates memory once.
bool combines(const AtomicRMWInst& update, const Shapes& shapes);

}  // namespace jitrun::simd
