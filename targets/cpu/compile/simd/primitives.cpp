#include "targets/cpu/compile/simd/primitives.h"

namespace jitrun::simd {
namespace {

Value* lanes_below(GangBuilder& build, Value* count) {
  Value* few = build.CreateBinaryIntrinsic(Intrinsic::umin, count, build.getInt64(build.lanes));
  Type* word = build.getInt32Ty();
  return build.CreateICmpSLT(build.steps(word, 1), build.splat(build.CreateTrunc(few, word)));
}

Value* votes(Values& values, Value* mask, Value* vote) {
  GangBuilder& build = values.build;
  Value* ayes = build.narrow(mask, build.CreateIsNotNull(values.vector(vote)));
  return build.CreateZExt(build.bits(ayes), build.getInt32Ty());
}

// The call stays, with the count of the gang's votes as its argument. take_turns() lowers it.
Value* barrier(CallInst& call, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  Value* ayes = votes(values, mask, call.getArgOperand(0));
  return call_primitive(build, Primitive::barrier,
                        build.CreateUnaryIntrinsic(Intrinsic::ctpop, ayes));
}

Value* ballot(CallInst& call, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  Value* ayes = votes(values, mask, call.getArgOperand(1));
  Value* members = call.getArgOperand(0);
  return values.shapes[&call].is_uniform()
             ? build.CreateAnd(ayes, values.scalar(members))
             : build.CreateAnd(build.splat(ayes), values.vector(members));
}

// An inactive lane offers 0.
Value* shuffle(CallInst& call, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  Type* type = build.wide(call.getType());
  Value* offered =
      build.blend(mask, values.vector(call.getArgOperand(1)), Constant::getNullValue(type));
  Value* source = call.getArgOperand(2);
  if (values.shapes[&call].is_uniform()) {
    return build.CreateExtractElement(offered,
                                      build.CreateAnd(values.scalar(source), build.lanes - 1));
  }
  Value* sources = build.CreateAnd(values.vector(source), build.lanes - 1);
  if (isa<Constant>(sources))
    return build.CreateShuffleVector(offered, PoisonValue::get(type), sources);
  Value* table = build.scratch(type, 0);
  build.CreateStore(offered, table);
  sources = build.blend(mask, sources, Constant::getNullValue(type));
  return build.CreateMaskedGather(type, build.CreateGEP(call.getType(), table, sources), Align(4));
}

}  // namespace

Value* widen_primitive(CallInst& call, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  switch (primitive_of(call)) {
    case Primitive::lane: return build.getInt64(0);
    case Primitive::lanes: return build.getInt64(build.lanes);
    case Primitive::lane_below: return lanes_below(build, values.scalar(call.getArgOperand(0)));
    case Primitive::barrier: return barrier(call, values, mask);
    case Primitive::ballot: return ballot(call, values, mask);
    case Primitive::shuffle: return shuffle(call, values, mask);
    case Primitive::active_mask: return build.CreateZExt(build.bits(mask), build.getInt32Ty());
    case Primitive::none: break;
  }
  llvm_unreachable("not a primitive");
}

}  // namespace jitrun::simd
