// The wide forms of instructions that only compute.
#include <llvm/Analysis/VectorUtils.h>

#include "targets/cpu/compile/simd/values.h"

namespace jitrun::simd {

Value* Values::compute(Instruction& instruction, Value* mask) {
  if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst>(instruction)) {
    return compute_part(instruction);
  }
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) return compute_intrinsic(*intrinsic);
  const auto wide_operand = [&](unsigned k) { return vector(instruction.getOperand(k)); };
  const auto scalar_or_wide = [&](Value* v) {
    return shapes[v].is_uniform() ? scalar(v) : vector(v);
  };
  Type* type = instruction.getType();
  if (isa<FreezeInst>(instruction)) return build.CreateFreeze(wide_operand(0));
  if (isa<SelectInst>(instruction) && is_element(instruction.getOperand(0)->getType())) {
    return build.blend(scalar_or_wide(instruction.getOperand(0)), wide_operand(1), wide_operand(2));
  }
  const auto is_number = [](const Value* v) { return is_element(v->getType()); };
  if (!is_element(type) || !all_of(instruction.operands(), is_number)) return nullptr;

  // No flags are kept that would make poison, as inactive lanes hold anything.
  const IRBuilderBase::FastMathFlagGuard guard(build);
  if (isa<FPMathOperator>(instruction)) build.setFastMathFlags(instruction.getFastMathFlags());
  if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
    if (binary->isIntDivRem()) return compute_division(*binary, mask);
    return build.CreateBinOp(binary->getOpcode(), wide_operand(0), wide_operand(1));
  }
  if (auto* unary = dyn_cast<UnaryOperator>(&instruction)) {
    return build.CreateUnOp(unary->getOpcode(), wide_operand(0));
  }
  if (auto* comparison = dyn_cast<CmpInst>(&instruction)) {
    return build.CreateCmp(comparison->getPredicate(), wide_operand(0), wide_operand(1));
  }
  if (auto* conversion = dyn_cast<CastInst>(&instruction)) return compute_conversion(*conversion);
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    Value* result = build.CreateGEP(address->getSourceElementType(),
                                    scalar_or_wide(address->getPointerOperand()),
                                    to_vector(map_range(address->indices(), scalar_or_wide)));
    return result->getType()->isVectorTy() ? result : build.splat(result);
  }
  return nullptr;
}

// Before AVX-512, only signed 32-bit integers become floats in one step. An index mostly fits one.
Value* Values::compute_conversion(CastInst& conversion) {
  Value* from = conversion.getOperand(0);
  Type* type = build.wide(conversion.getType());
  const bool may_be_signed = isa<UIToFPInst>(conversion) && conversion.hasNonNeg();
  const auto opcode = may_be_signed ? Instruction::SIToFP : conversion.getOpcode();
  const auto as_written = [&] { return build.CreateCast(opcode, vector(from), type); };
  const Shape shape = shapes[from];
  if (!isa<SIToFPInst, UIToFPInst>(conversion) || !from->getType()->isIntegerTy(64) ||
      !shape.is_strided() || !isUInt<24>(shape.stride) || build.isa.has_mask_registers()) {
    return as_written();
  }
  constexpr std::int64_t bound = 1 << 30;
  const std::int64_t below_zero = opcode == Instruction::SIToFP ? bound : 0;
  Value* fits = build.CreateICmpULT(build.CreateAdd(scalar(from), build.getInt64(below_zero)),
                                    build.getInt64(below_zero + bound));
  const auto through_int = [&] {
    Type* word = build.getInt32Ty();
    Value* first = build.splat(build.CreateTrunc(scalar(from), word));
    return build.CreateSIToFP(build.CreateAdd(first, build.steps(word, shape.stride)), type);
  };
  return build.either(build.CreateFreeze(build.CreateAnd(fits, is_regular(from))), through_int,
                      as_written);
}

// A divisor is never 0 or -1 in an active lane: define_division() has seen to that.
Value* Values::compute_division(BinaryOperator& division, Value* mask) {
  Value* dividend = vector(division.getOperand(0));
  Value* divisor = vector(division.getOperand(1));
  Type* type = divisor->getType();
  if (!shapes[division.getOperand(1)].is_uniform()) {
    divisor = build.blend(mask, divisor, ConstantInt::get(type, 1));
  }
  const Instruction::BinaryOps op = division.getOpcode();
  if (isa<Constant>(divisor) || type->getScalarSizeInBits() > 32) {
    return build.CreateBinOp(op, dividend, divisor);
  }
  // x86 has no vector division of integers, but a double holds this quotient closely enough.
  const bool is_signed = op == Instruction::SDiv || op == Instruction::SRem;
  Type* doubles = build.wide(build.getDoubleTy());
  const auto to_double = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Value* ratio = build.CreateFDiv(build.CreateCast(to_double, dividend, doubles),
                                  build.CreateCast(to_double, divisor, doubles));
  Value* quotient =
      build.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (op == Instruction::SDiv || op == Instruction::UDiv) return quotient;
  return build.CreateSub(dividend, build.CreateMul(quotient, divisor));
}

Value* Values::compute_intrinsic(IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const bool has_carry = isa<WithOverflowInst>(call);
  if (!has_carry && !(isTriviallyVectorizable(id) && is_element(call.getType()))) return nullptr;
  SmallVector<Value*> arguments;
  for (const Use& argument : call.args()) {
    const bool stays_scalar =
        isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
    if (stays_scalar && !shapes[argument].is_uniform()) return nullptr;
    arguments.push_back(stays_scalar ? scalar(argument) : vector(argument));
  }
  if (isa<MinMaxIntrinsic>(call))
    return build.CreateBinaryIntrinsic(id, arguments[0], arguments[1]);
  return build.CreateIntrinsic(build.wide(call.getType()), id, arguments,
                               isa<FPMathOperator>(call) ? &call : nullptr);
}

Value* Values::compute_part(Instruction& instruction) {
  SmallVector<unsigned, 2> path;
  if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    path.assign(extract->idx_begin(), extract->idx_end());
  } else if (const auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
    path.assign(insert->idx_begin(), insert->idx_end());
  } else {
    const auto* index =
        dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    const auto* whole = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    if (index == nullptr || index->uge(whole->getNumElements())) return nullptr;
    path = {static_cast<unsigned>(index->getZExtValue())};
  }
  Value* whole = vector(instruction.getOperand(0));
  return isa<ExtractValueInst, ExtractElementInst>(instruction)
             ? build.CreateExtractValue(whole, path)
             : build.CreateInsertValue(whole, vector(instruction.getOperand(1)), path);
}

}  // namespace jitrun::simd
