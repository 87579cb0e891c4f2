// An IR builder that also knows the idioms of a gang.
//
// The wide form of a number or a pointer is a vector with an element for each lane. That of a
// struct, an array or a vector is an aggregate of its parts' wide forms. A mask is a wide bool.
#pragma once

#include <llvm/Analysis/TargetFolder.h>

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

class GangBuilder : public IRBuilder<TargetFolder> {
 public:
  GangBuilder(Function& function, const Isa& isa, unsigned lanes)
      : IRBuilder(function.getContext(), TargetFolder(function.getDataLayout())),
        function(function),
        isa(isa),
        lanes(lanes) {}

  Function& function;
  const Isa& isa;
  const unsigned lanes;

  BasicBlock* new_block() { return BasicBlock::Create(getContext(), "", &function); }
  AllocaInst* new_local(Type* type);
  /// Temporary memory, valid only within the code for one instruction. The same `type` and `number`
  /// give the same alloca.
  AllocaInst* scratch(Type* type, unsigned number);

  Type* wide(Type* type);
  Value* splat(Value* value);
  /// 0, stride, 2 * stride and so on. For a pointer type, in bytes.
  Constant* steps(Type* type, std::int64_t stride);
  /// One lane of the wide form of a `type`.
  Value* extract(Value* value, Type* type, Value* lane);
  Value* blend(Value* mask, Value* active, Value* inactive);

  Constant* all_lanes() { return ConstantInt::getTrue(wide(getInt1Ty())); }
  static bool is_full(Value* mask);
  /// `mask` and `condition`. Poison in an inactive lane of `condition` does not reach the result.
  Value* narrow(Value* mask, Value* condition);
  Value* bits(Value* mask) { return CreateBitCast(mask, getIntNTy(lanes)); }
  Value* any(Value* mask);
  Value* all(Value* mask);
  Value* first_lane(Value* mask);
  Value* last_lane(Value* mask);

  /// Branches on `condition`, which is expected to hold, and joins the results, if there are any.
  Value* either(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> otherwise);

 private:
  Value* assemble(Type* type, function_ref<Value*(unsigned)> part);

  DenseMap<std::pair<Type*, unsigned>, AllocaInst*> scratch_;
};

}  // namespace jitrun::simd
