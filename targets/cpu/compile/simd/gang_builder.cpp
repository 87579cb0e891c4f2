#include "targets/cpu/compile/simd/gang_builder.h"

#include <llvm/IR/MDBuilder.h>

namespace jitrun::simd {
namespace {

unsigned part_count(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Type* part_type(Type* type, unsigned k) { return GetElementPtrInst::getTypeAtIndex(type, k); }

}  // namespace

AllocaInst* GangBuilder::new_local(Type* type) {
  return new AllocaInst(type, 0, "", function.getEntryBlock().begin());
}

AllocaInst* GangBuilder::scratch(Type* type, unsigned number) {
  AllocaInst*& local = scratch_[{type, number}];
  if (local == nullptr) local = new_local(type);
  return local;
}

Type* GangBuilder::wide(Type* type) {
  if (is_element(type)) return FixedVectorType::get(type, lanes);
  if (!type->isStructTy()) return ArrayType::get(wide(part_type(type, 0)), part_count(type));
  return StructType::get(getContext(),
                         to_vector(map_range(type->subtypes(), [&](Type* t) { return wide(t); })));
}

Value* GangBuilder::assemble(Type* type, function_ref<Value*(unsigned)> part) {
  Value* whole = PoisonValue::get(type);
  for (unsigned k = 0; k < part_count(type); ++k) {
    whole = type->isVectorTy() ? CreateInsertElement(whole, part(k), k)
                               : CreateInsertValue(whole, part(k), k);
  }
  return whole;
}

Value* GangBuilder::splat(Value* value) {
  Type* type = value->getType();
  if (is_element(type)) return CreateVectorSplat(lanes, value);
  return assemble(wide(type), [&](unsigned k) {
    return splat(type->isVectorTy() ? CreateExtractElement(value, k)
                                    : CreateExtractValue(value, k));
  });
}

Constant* GangBuilder::steps(Type* type, std::int64_t stride) {
  SmallVector<Constant*, most_lanes> elements;
  for (std::uint64_t lane = 0; lane < lanes; ++lane) {
    elements.push_back(ConstantInt::get(type->isPointerTy() ? getInt64Ty() : type, lane * stride,
                                        /*IsSigned=*/false, /*ImplicitTrunc=*/true));
  }
  return ConstantVector::get(elements);
}

Value* GangBuilder::extract(Value* value, Type* type, Value* lane) {
  if (is_element(type)) return CreateExtractElement(value, lane);
  return assemble(type, [&](unsigned k) {
    return extract(CreateExtractValue(value, k), part_type(type, k), lane);
  });
}

Value* GangBuilder::blend(Value* mask, Value* active, Value* inactive) {
  if (is_full(mask)) return active;
  if (active->getType()->isVectorTy()) return CreateSelect(mask, active, inactive);
  return assemble(active->getType(), [&](unsigned k) {
    return blend(mask, CreateExtractValue(active, k), CreateExtractValue(inactive, k));
  });
}

bool GangBuilder::is_full(Value* mask) {
  const auto* constant = dyn_cast<Constant>(mask);
  return constant != nullptr && constant->isAllOnesValue();
}

Value* GangBuilder::narrow(Value* mask, Value* condition) {
  return is_full(mask) ? condition : CreateLogicalAnd(mask, condition);
}

Value* GangBuilder::any(Value* mask) { return CreateIsNotNull(bits(mask)); }

Value* GangBuilder::all(Value* mask) {
  return CreateICmpEQ(bits(mask), Constant::getAllOnesValue(getIntNTy(lanes)));
}

Value* GangBuilder::first_lane(Value* mask) {
  return CreateBinaryIntrinsic(Intrinsic::cttz, CreateZExt(bits(mask), getInt32Ty()), getTrue());
}

Value* GangBuilder::last_lane(Value* mask) {
  Value* word = CreateZExt(bits(mask), getInt32Ty());
  return CreateSub(getInt32(31), CreateBinaryIntrinsic(Intrinsic::ctlz, word, getTrue()));
}

Value* GangBuilder::either(Value* condition, function_ref<Value*()> usual,
                           function_ref<Value*()> otherwise) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) {
    return known->isOne() ? usual() : otherwise();
  }
  BasicBlock* starts[] = {new_block(), new_block()};
  BasicBlock* after = new_block();
  CreateCondBr(condition, starts[0], starts[1],
               MDBuilder(getContext()).createLikelyBranchWeights());
  PHINode* joined = nullptr;
  for (const auto& [start, emit] : zip(starts, std::array{usual, otherwise})) {
    SetInsertPoint(start);
    Value* result = emit();
    if (result != nullptr && !result->getType()->isVoidTy()) {
      if (joined == nullptr) joined = PHINode::Create(result->getType(), 2, "", after);
      joined->addIncoming(result, GetInsertBlock());
    }
    CreateBr(after);
  }
  SetInsertPoint(after);
  return joined;
}

}  // namespace jitrun::simd
