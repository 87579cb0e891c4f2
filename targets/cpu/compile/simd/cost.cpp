#include "targets/cpu/compile/simd/cost.h"

#include <llvm/Analysis/VectorUtils.h>

#include "targets/cpu/compile/simd/memory.h"
#include "targets/cpu/compile/simd/vector_math.h"

namespace jitrun::simd {
namespace {

constexpr double division = 16;
constexpr double math_call = 80;
constexpr double other_call = 40;
constexpr double atomic = 60;

bool is_vector_intrinsic(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr &&
         (isTriviallyVectorizable(intrinsic->getIntrinsicID()) || isa<WithOverflowInst>(intrinsic));
}

}  // namespace

double scalar_cost(const Instruction& instruction) {
  if (isa<PHINode, GetElementPtrInst, AllocaInst, FreezeInst, TruncInst>(instruction)) return 0.1;
  if (has_vector_math(instruction)) return math_call;
  if (is_serial(instruction)) return instruction.isAtomic() ? atomic : other_call;
  if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 4 : 2 * division;
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const bool is_root = intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::sqrt;
  return is_root || instruction.getOpcode() == Instruction::FDiv ? division : 1;
}

unsigned bytes_of(const Instruction& instruction) {
  Type* type = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType()
                                                    : instruction.getType();
  return type->isPointerTy() ? 8 : type->getScalarSizeInBits() / 8;
}

bool is_serial(const Instruction& instruction) {
  if (isa<CallInst>(instruction)) {
    return primitive_of(instruction) == Primitive::none && !is_vector_intrinsic(instruction) &&
           !has_vector_math(instruction);
  }
  return instruction.isAtomic() || instruction.getOpcode() == Instruction::FRem;
}

bool is_scattered(const Instruction& access, const Shapes& shapes) {
  return isa<LoadInst, StoreInst>(access) && access_of(access, shapes) >= Access::strided;
}

bool guards_gang(const Flow::Node& node) {
  const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
  return branch != nullptr && branch->isConditional() &&
         primitive_of(*branch->getCondition()) == Primitive::lane_below;
}

Body::Body(const Flow& flow) {
  for (const Flow::Node& node : flow) {
    const auto is_guard = [](auto& i) { return primitive_of(i) == Primitive::lane_below; };
    if (node.loop == nullptr || none_of(*node.block, is_guard)) continue;
    loops_.push_back(node.loop);
    depth_ = std::max(depth_, node.loop->getLoopDepth());
  }
}

}  // namespace jitrun::simd
