// What each value of the one-lane function has become, and the arithmetic on it.
#pragma once

#include "targets/cpu/compile/simd/gang_builder.h"
#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

class Values {
 public:
  Values(GangBuilder& build, const Shapes& shapes) : build(build), shapes(shapes) {}

  GangBuilder& build;
  const Shapes& shapes;

  /// A uniform value, or what lane 0 holds of a strided one, even if that lane is inactive.
  Value* scalar(Value* value) const;
  /// A scalar bool: whether a strided value has its stride in this gang. Constant true unless its
  /// shape is Shape::likely.
  Value* is_regular(Value* value) const;
  Value* vector(Value* value);
  Value* in_lane(Value* value, Value* lane);

  /// What a phi of this shape must carry from block to block: types, then values to match.
  SmallVector<Type*, 3> part_types(PHINode& phi);
  SmallVector<Value*, 3> parts(PHINode& phi, Value* incoming);
  void define_parts(PHINode& phi, ArrayRef<Value*> parts);

  /// `result` is scalar if `value` is uniform, and else wide.
  void define(Value* value, Value* result);
  /// Emits an instruction that is uniform or strided.
  void define_scalar(Instruction& instruction);
  /// The wide form of arithmetic, or null if the instruction has none.
  Value* compute(Instruction& instruction, Value* mask);
  /// A copy of the instruction, with each operand replaced.
  Instruction* copy(Instruction& instruction, function_ref<Value*(Use&)> operand);

 private:
  struct Form {
    Value* scalar = nullptr;
    Value* regular = nullptr;
    Value* offsets = nullptr;  ///< Of a likely phi: each lane's distance from `scalar`.
    Value* vector = nullptr;
    /// A likely value's vector is mostly for rare paths, so each block computes it anew.
    BasicBlock* vector_block = nullptr;
  };

  Value* displaced_from(Value* value) const;
  Value* offsets(Value* value);
  Value* emit_for_lane0(Instruction& instruction, const Use* replaced, Value* replacement);
  Value* stays_linear(Instruction& instruction, Value* first_result);
  Value* compute_conversion(CastInst& conversion);
  Value* compute_division(BinaryOperator& division, Value* mask);
  Value* compute_intrinsic(IntrinsicInst& call);
  Value* compute_part(Instruction& instruction);

  DenseMap<Value*, Form> forms_;
};

}  // namespace jitrun::simd
