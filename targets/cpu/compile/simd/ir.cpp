#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {
namespace {

constexpr std::pair<Primitive, StringLiteral> names[] = {
    {Primitive::lane, "__jitrun_lane"},
    {Primitive::lanes, "__jitrun_lanes"},
    {Primitive::lane_below, "__jitrun_lane_below"},
    {Primitive::barrier, "__jitrun_gang_barrier"},
    {Primitive::ballot, "__jitrun_gang_ballot"},
    {Primitive::shuffle, "__jitrun_gang_shuffle"},
    {Primitive::active_mask, "__jitrun_gang_active_mask"},
};

StringRef name_of(Primitive primitive) {
  return find_if(names, [&](auto& row) { return row.first == primitive; })->second;
}

}  // namespace

Primitive primitive_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || callee->isIntrinsic()) return Primitive::none;
  const auto* found = find_if(names, [&](auto& row) { return row.second == callee->getName(); });
  return found != std::end(names) ? found->first : Primitive::none;
}

Value* call_primitive(IRBuilderBase& build, Primitive primitive, ArrayRef<Value*> arguments) {
  const bool collects = primitive >= Primitive::barrier;
  const unsigned bits = collects ? 32 : primitive == Primitive::lane_below ? 1 : 64;
  const auto types = to_vector(map_range(arguments, [](Value* v) { return v->getType(); }));
  FunctionCallee callee = build.GetInsertBlock()->getModule()->getOrInsertFunction(
      name_of(primitive), FunctionType::get(build.getIntNTy(bits), types, false));
  auto& declaration = *cast<Function>(callee.getCallee());
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  if (collects) {
    declaration.setConvergent();
    declaration.addFnAttr(Attribute::NoMerge);
    // Only a barrier and a ballot, which __syncwarp is, order the lanes' memory accesses.
    if (primitive > Primitive::ballot) declaration.setOnlyAccessesInaccessibleMemory();
  } else {
    declaration.setDoesNotAccessMemory();
  }
  return build.CreateCall(callee, arguments);
}

void bound_primitives(Module& module) {
  for (const auto& [primitive, least] : {std::pair(Primitive::lane, 0), {Primitive::lanes, 1}}) {
    if (Function* function = module.getFunction(name_of(primitive))) {
      function->addRangeRetAttr({APInt(64, least), APInt(64, least + most_lanes)});
    }
  }
}

bool use_one_lane(Function& function) {
  bool changed = false;
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    const Primitive primitive = primitive_of(call);
    if (primitive == Primitive::none || is_collective(call)) continue;
    call.replaceAllUsesWith(ConstantInt::get(call.getType(), primitive == Primitive::lane ? 0 : 1));
    call.eraseFromParent();
    changed = true;
  }
  return changed;
}

bool is_poll(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

bool is_hint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr && intrinsic->getType()->isVoidTy() &&
         (intrinsic->isAssumeLikeIntrinsic() || intrinsic->getIntrinsicID() == Intrinsic::prefetch);
}

std::int64_t packed_size(const Type* type) {
  if (type->isPointerTy()) return 8;
  const unsigned bits = is_element(type) ? type->getScalarSizeInBits() : 0;
  return is_contained({8U, 16U, 32U, 64U}, bits) ? bits / 8 : 0;
}

bool is_element(const Type* type) {
  return type->isIntegerTy() || type->isFloatingPointTy() || type->isPointerTy();
}

}  // namespace jitrun::simd
