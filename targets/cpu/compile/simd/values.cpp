#include "targets/cpu/compile/simd/values.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

namespace jitrun::simd {
namespace {

using namespace PatternMatch;

// A `zext nneg` equals a sext in every active lane. We treat it as one, which keeps the stride even
// if an inactive lane is negative.
bool is_nonnegative_zext(const Instruction& instruction) {
  return isa<ZExtInst>(instruction) && instruction.hasNonNeg();
}

bool is_signed(const Instruction& instruction) {
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) return extreme->isSigned();
  const unsigned opcode = instruction.getOpcode();
  return opcode == Instruction::SExt || opcode == Instruction::AShr ||
         opcode == Instruction::SDiv || opcode == Instruction::SRem ||
         is_nonnegative_zext(instruction);
}

}  // namespace

Value* Values::scalar(Value* value) const {
  return isa<Instruction>(value) ? forms_.at(value).scalar : value;
}

Value* Values::is_regular(Value* value) const {
  return shapes[value].kind == Shape::likely ? forms_.at(value).regular : build.getTrue();
}

Value* Values::vector(Value* value) {
  const Shape shape = shapes[value];
  if (shape.is_uniform()) return build.splat(scalar(value));
  const Form form = forms_.at(value);
  if (shape.kind == Shape::varying || form.vector_block == build.GetInsertBlock()) {
    return form.vector;
  }
  Value* result = nullptr;
  if (shape.kind == Shape::likely && !isa<PHINode>(value)) {
    result = compute(*cast<Instruction>(value), build.all_lanes());
  } else if (value->getType()->isPointerTy()) {
    result = build.CreatePtrAdd(form.scalar, offsets(value));
  } else {
    result = build.CreateAdd(build.splat(form.scalar), offsets(value));
  }
  forms_[value].vector = result;
  forms_[value].vector_block = build.GetInsertBlock();
  return result;
}

Value* Values::in_lane(Value* value, Value* lane) {
  const Shape shape = shapes[value];
  if (shape.is_uniform()) return scalar(value);
  Type* type = value->getType();
  if (shape.kind != Shape::exact) return build.extract(vector(value), type, lane);
  Value* offset =
      build.CreateMul(build.CreateZExt(lane, build.getInt64Ty()), build.getInt64(shape.stride));
  return type->isPointerTy() ? build.CreatePtrAdd(scalar(value), offset)
                             : build.CreateAdd(scalar(value), build.CreateTrunc(offset, type));
}

// If `value` is another plus something uniform, returns that other.
Value* Values::displaced_from(Value* value) const {
  const auto is_uniform = [&](Value* v) { return shapes[v].is_uniform(); };
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(value, m_Sub(m_Value(a), m_Value(b)))) return is_uniform(b) ? a : nullptr;
  if (match(value, m_AddLike(m_Value(a), m_Value(b))))
    return is_uniform(b) ? a : is_uniform(a) ? b : nullptr;
  auto* address = dyn_cast<GetElementPtrInst>(value);
  return address != nullptr && all_of(address->indices(), is_uniform) ? address->getPointerOperand()
                                                                      : nullptr;
}

// Each lane's distance from lane 0. Adding a uniform value does not change it, so such additions
// are skipped, which makes the offsets of a loop's counter loop-invariant.
Value* Values::offsets(Value* value) {
  const Shape shape = shapes[value];
  if (shape.kind == Shape::exact) return build.steps(value->getType(), shape.stride);
  if (isa<PHINode>(value)) return forms_.at(value).offsets;
  if (Value* origin = displaced_from(value)) return offsets(origin);
  const auto as_integer = [&](Value* v) {
    return value->getType()->isPointerTy()
               ? build.CreatePtrToInt(v, v->getType()->getWithNewType(build.getInt64Ty()))
               : v;
  };
  return build.CreateSub(as_integer(vector(value)), build.splat(as_integer(scalar(value))));
}

SmallVector<Type*, 3> Values::part_types(PHINode& phi) {
  Type* type = phi.getType();
  switch (shapes[&phi].kind) {
    case Shape::exact: return {type};
    case Shape::likely: return {type, build.getInt1Ty(), build.steps(type, 0)->getType()};
    default: return {build.wide(type)};
  }
}

SmallVector<Value*, 3> Values::parts(PHINode& phi, Value* incoming) {
  switch (shapes[&phi].kind) {
    case Shape::exact: return {scalar(incoming)};
    case Shape::likely: return {scalar(incoming), is_regular(incoming), offsets(incoming)};
    default: return {vector(incoming)};
  }
}

void Values::define_parts(PHINode& phi, ArrayRef<Value*> parts) {
  switch (shapes[&phi].kind) {
    case Shape::exact: forms_[&phi] = {.scalar = parts[0]}; break;
    case Shape::likely:
      forms_[&phi] = {.scalar = parts[0], .regular = parts[1], .offsets = parts[2]};
      break;
    default: forms_[&phi] = {.vector = parts[0]};
  }
}

void Values::define(Value* value, Value* result) {
  forms_[value] = shapes[value].is_strided() ? Form{.scalar = result} : Form{.vector = result};
}

Instruction* Values::copy(Instruction& instruction, function_ref<Value*(Use&)> operand) {
  Instruction* result = instruction.clone();
  for (Use& use : instruction.operands()) result->setOperand(use.getOperandNo(), operand(use));
  // Alias scopes hold within one iteration, and a gang runs several at once.
  result->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  result->setMetadata(LLVMContext::MD_noalias, nullptr);
  return build.Insert(result);
}

void Values::define_scalar(Instruction& instruction) {
  Form form{.regular = build.getTrue()};
  if (const Use* quotient = shapes.usual_quotient(instruction)) {
    Value* condition = scalar(instruction.getOperand(0));
    form.scalar = scalar(*quotient);
    form.regular = build.CreateLogicalAnd(
        quotient->getOperandNo() == 1 ? condition : build.CreateNot(condition),
        is_regular(*quotient));
    forms_[&instruction] = form;
    return;
  }

  const auto is_uniform = [&](Value* v) { return shapes[v].is_uniform(); };
  if (all_of(instruction.operands(), is_uniform)) {
    form.scalar = copy(instruction, [&](Use& operand) { return scalar(operand); });
  } else {
    form.scalar = emit_for_lane0(instruction, nullptr, nullptr);
  }
  if (shapes[&instruction].kind == Shape::likely)
    form.regular = stays_linear(instruction, form.scalar);
  forms_[&instruction] = form;
}

// The instruction on lane 0's values, with the operand `replaced`, if any, swapped for
// `replacement`. Lane 0 may be inactive, so flags such as `nsw` need not hold, and are dropped.
Value* Values::emit_for_lane0(Instruction& instruction, const Use* replaced, Value* replacement) {
  const auto operand = [&](Use& use) { return &use == replaced ? replacement : scalar(use); };
  if (is_nonnegative_zext(instruction)) {
    return build.CreateSExt(operand(instruction.getOperandUse(0)), instruction.getType());
  }
  if (instruction.getOpcode() == Instruction::Or) {
    return build.CreateAdd(scalar(instruction.getOperand(0)), scalar(instruction.getOperand(1)));
  }
  Instruction* result = copy(instruction, operand);
  result->dropPoisonGeneratingAnnotations();
  result->dropUBImplyingAttrsAndMetadata();
  Value* folded = ConstantFoldInstruction(result, instruction.getDataLayout());
  return folded != nullptr ? folded : result;
}

Value* Values::stays_linear(Instruction& instruction, Value* first_result) {
  if (isa<SelectInst>(instruction)) {
    return build.CreateSelect(scalar(instruction.getOperand(0)),
                              is_regular(instruction.getOperand(1)),
                              is_regular(instruction.getOperand(2)));
  }
  Value* regular = build.getTrue();
  for (Value* operand : instruction.operands())
    regular = build.CreateAnd(is_regular(operand), regular);
  const Use* followed = shapes.piecewise_operand(instruction);
  const std::int64_t stride = followed != nullptr ? shapes[*followed].stride : 0;
  if (stride == 0) return regular;

  const auto across_gang = [&](Value* start, std::int64_t step) {
    return build.CreateAdd(start,
                           ConstantInt::getSigned(start->getType(), step * (build.lanes - 1)));
  };
  Value* first = scalar(*followed);
  Value* last = across_gang(first, stride);
  const auto ascends = is_signed(instruction) ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  regular = build.CreateAnd(
      build.CreateICmp(stride > 0 ? ascends : CmpInst::getSwappedPredicate(ascends), first, last),
      regular);
  if (isa<CastInst>(instruction)) return regular;
  return build.CreateAnd(build.CreateICmpEQ(emit_for_lane0(instruction, followed, last),
                                            across_gang(first_result, shapes[&instruction].stride)),
                         regular);
}

}  // namespace jitrun::simd
