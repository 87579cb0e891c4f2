#include "targets/cpu/compile/simd/shapes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

namespace jitrun::simd {
namespace {

using namespace PatternMatch;

constexpr Shape uniform{Shape::exact, 0};
constexpr Shape varying{Shape::varying, 0};

Shape either(Shape a, Shape b) {
  if (a.kind == Shape::unknown) return b;
  if (b.kind == Shape::unknown) return a;
  if (!a.is_strided() || !b.is_strided() || a.stride != b.stride) return varying;
  return {std::max(a.kind, b.kind), a.stride};
}

// Of a + factor * b, wrapping as the instructions do.
Shape add_scaled(Shape a, Shape b, std::uint64_t factor) {
  if (!a.is_strided() || !b.is_strided()) return varying;
  return {std::max(a.kind, b.kind), static_cast<std::int64_t>(a.stride + (factor * b.stride))};
}

// 0 for a type that cannot be strided.
unsigned bits_of(const Type* type) {
  if (type->isPointerTy()) return 64;
  const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  return bits >= 8 && bits <= 64 ? bits : 0;
}

bool can_be_done_once(const Instruction& instruction) {
  if (isa<StoreInst, FenceInst, MemIntrinsic>(instruction)) return true;
  return !instruction.mayWriteToMemory() && !is_poll(instruction);
}

}  // namespace

// Iterates to a fixed point. Shapes start as unknown, and only ever move towards varying.
Shapes::Shapes(const Flow& flow, unsigned lanes) : flow_(flow), lanes_(lanes), divergence_(flow) {
  for (bool changed = true; changed;) {
    changed = false;
    for (int node = 0; node < flow.size(); ++node) {
      for (const Instruction& instruction : *flow[node].block) {
        if (instruction.isTerminator()) {
          const bool chooses = instruction.getNumSuccessors() > 1;
          if (chooses && !(*this)[instruction.getOperand(0)].is_uniform()) {
            changed |= divergence_.add_branch(node);
          }
        } else {
          const Shape old = (*this)[&instruction];
          const Shape shape = either(old, derive(instruction));
          shapes_[&instruction] = shape;
          changed |= shape != old;
        }
      }
    }
  }
}

Shape Shapes::operator[](const Value* value) const {
  return isa<Instruction>(value) ? shapes_.lookup(value) : uniform;
}

Shape Shapes::derive(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (divergence_.joins_at(flow_.node_of(phi->getParent()))) return varying;
    Shape shape;
    for (const Value* incoming : phi->incoming_values()) {
      if (!isa<UndefValue>(incoming)) shape = either(shape, (*this)[incoming]);
    }
    return shape.kind == Shape::unknown ? uniform : shape;
  }
  if (primitive_of(instruction) != Primitive::none) return derive_primitive(instruction);
  if (all_of(instruction.operands(), [&](const Value* v) { return (*this)[v].is_uniform(); })) {
    return can_be_done_once(instruction) ? uniform : varying;
  }
  const unsigned bits = bits_of(instruction.getType());
  if (bits == 0) return varying;
  const Use* followed = piecewise_operand(instruction);
  Shape shape =
      followed != nullptr ? derive_piecewise(instruction, *followed) : derive_linear(instruction);
  shape.stride = SignExtend64(shape.stride, bits);
  return shape;
}

Shape Shapes::derive_primitive(const Instruction& call) const {
  const auto like = [&](unsigned k) {
    return (*this)[call.getOperand(k)].is_uniform() ? uniform : varying;
  };
  switch (primitive_of(call)) {
    case Primitive::lane: return {Shape::exact, 1};
    case Primitive::lane_below: return varying;
    case Primitive::ballot: return like(0);
    case Primitive::shuffle: return like(2);
    default: return uniform;
  }
}

Shape Shapes::derive_linear(const Instruction& instruction) const {
  const Value* a = nullptr;
  const Value* b = nullptr;
  const APInt* constant = nullptr;
  const auto scaled = [&](std::uint64_t factor) { return add_scaled(uniform, (*this)[a], factor); };

  if (match(&instruction, m_AddLike(m_Value(a), m_Value(b))))
    return add_scaled((*this)[a], (*this)[b], 1);
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b))))
    return add_scaled((*this)[a], (*this)[b], -1);
  if (match(&instruction, m_Not(m_Value(a)))) return scaled(-1);
  if (match(&instruction, m_Mul(m_Value(a), m_APInt(constant))))
    return scaled(constant->getZExtValue());
  if (match(&instruction, m_Shl(m_Value(a), m_APInt(constant))) &&
      constant->ult(constant->getBitWidth()))
    return scaled(std::uint64_t{1} << constant->getZExtValue());
  if (match(&instruction, m_Mul(m_Value(a), m_Value(b)))) {
    const Shape both = either((*this)[a], (*this)[b]);
    return both.stride == 0 ? both : varying;
  }
  if (isa<TruncInst, FreezeInst, PtrToIntInst>(instruction))
    return (*this)[instruction.getOperand(0)];
  if (const auto* address = dyn_cast<GEPOperator>(&instruction))
    return derive_address(*address, instruction.getDataLayout());
  if (const Use* quotient = usual_quotient(instruction)) return (*this)[*quotient];
  if (isa<SelectInst>(instruction) && (*this)[instruction.getOperand(0)].is_uniform())
    return either((*this)[instruction.getOperand(1)], (*this)[instruction.getOperand(2)]);
  return varying;
}

Shape Shapes::derive_address(const GEPOperator& address, const DataLayout& layout) const {
  SmallMapVector<Value*, APInt, 4> scales;
  APInt constant(64, 0);
  if (!address.collectOffset(layout, 64, scales, constant)) return varying;
  Shape shape = (*this)[address.getPointerOperand()];
  for (const auto& [index, scale] : scales) {
    if (bits_of(index->getType()) != 64 && !(*this)[index].is_uniform()) return varying;
    shape = add_scaled(shape, (*this)[index], scale.getZExtValue());
  }
  return shape;
}

const Use* Shapes::piecewise_operand(const Instruction& instruction) const {
  if (isa<SExtInst, ZExtInst>(instruction)) return &instruction.getOperandUse(0);
  const bool commutes = isa<MinMaxIntrinsic>(instruction);
  const bool is_piecewise =
      instruction.isIntDivRem() ||
      is_contained<unsigned>({Instruction::LShr, Instruction::AShr, Instruction::And},
                             instruction.getOpcode());
  if (!is_piecewise && !commutes) return nullptr;
  if ((*this)[instruction.getOperand(1)].is_uniform()) return &instruction.getOperandUse(0);
  const bool swaps = commutes && (*this)[instruction.getOperand(0)].is_uniform();
  return swaps ? &instruction.getOperandUse(1) : nullptr;
}

const Use* Shapes::usual_quotient(const Instruction& instruction) const {
  if (!isa<SelectInst>(instruction) || !(*this)[instruction.getOperand(0)].is_uniform()) {
    return nullptr;
  }
  for (const Use& arm : drop_begin(instruction.operands())) {
    if (match(arm.get(), m_IDiv(m_Value(), m_Value())) && (*this)[arm].kind == Shape::likely) {
      return &arm;
    }
  }
  return nullptr;
}

// For an operation that is linear only piecewise. Like `i % n`, the result may keep the operand's
// stride and sometimes jump back. Like `i / n`, it may be constant and sometimes jump forward. All
// jumps go one way, so comparing the first lane with the last finds any jump between them.
Shape Shapes::derive_piecewise(const Instruction& instruction, const Use& operand) const {
  const Shape shape = (*this)[operand];
  if (!shape.is_strided()) return varying;
  const unsigned bits = bits_of(operand->getType());
  const std::uint64_t span = SaturatingMultiply<std::uint64_t>(AbsoluteValue(shape.stride), lanes_);
  if (bits == 0 || !isUIntN(bits - 1, span)) return varying;

  const Shape follows{Shape::likely, shape.stride};
  if (shape.stride == 0 || isa<CastInst, MinMaxIntrinsic>(instruction)) return follows;
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  // Where the result jumps every `period`, a gang should fit between two jumps.
  const auto within = [&](std::uint64_t period, Shape result) {
    return period >= span ? result : varying;
  };
  constexpr Shape stays{Shape::likely, 0};
  if (instruction.isIntDivRem()) {
    return within(constant != nullptr ? constant->getZExtValue() : span,
                  match(&instruction, m_IRem(m_Value(), m_Value())) ? follows : stays);
  }
  if (constant == nullptr) return varying;
  const APInt& value = constant->getValue();
  const unsigned fixed_bits = countr_zero<std::uint64_t>(shape.stride);
  if (instruction.isShift()) {
    if (value.uge(bits)) return varying;
    const unsigned shift = value.getZExtValue();
    return shift <= fixed_bits ? Shape{Shape::likely, shape.stride >> shift}
                               : within(std::uint64_t{1} << shift, stays);
  }
  const APInt kept = value | APInt::getLowBitsSet(bits, fixed_bits);
  if (kept.isMask()) return within(SaturatingAdd<std::uint64_t>(kept.getZExtValue(), 1), follows);
  // High bits alone: the result is constant until a carry reaches the lowest of them.
  return value.isShiftedMask() ? within(std::uint64_t{1} << value.countr_zero(), stays) : varying;
}

}  // namespace jitrun::simd
