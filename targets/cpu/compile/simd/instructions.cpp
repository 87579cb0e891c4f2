#include "targets/cpu/compile/simd/instructions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include "targets/cpu/compile/simd/lane_by_lane.h"
#include "targets/cpu/compile/simd/memory.h"
#include "targets/cpu/compile/simd/primitives.h"
#include "targets/cpu/compile/simd/vector_math.h"

namespace jitrun::simd {
namespace {

Value* widen_varying(Instruction& instruction, Values& values, Value* mask) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return widen_load(*load, values, mask);
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return widen_atomic(*update, values, mask);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    widen_store(*store, values, mask);
    return nullptr;
  }
  if (has_vector_math(instruction)) return widen_math(cast<CallInst>(instruction), values, mask);
  Value* computed = values.compute(instruction, mask);
  return computed != nullptr ? computed : lane_by_lane(instruction, values, mask);
}

}  // namespace

void widen_instruction(Instruction& instruction, Values& values, Value* mask) {
  values.build.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (primitive_of(instruction) != Primitive::none) {
    values.define(&instruction, widen_primitive(cast<CallInst>(instruction), values, mask));
  } else if (values.shapes[&instruction].is_strided()) {
    values.define_scalar(instruction);
  } else {
    values.define(&instruction, widen_varying(instruction, values, mask));
  }
}

bool is_cheap_to_speculate(const Instruction& instruction) {
  const auto is_number = [](const Value* v) { return is_element(v->getType()); };
  if (!is_number(&instruction) || !all_of(instruction.operands(), is_number)) return false;
  if (isa<CallInst>(instruction)) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return isa<MinMaxIntrinsic>(instruction) ||
           (intrinsic != nullptr &&
            is_contained({Intrinsic::fabs, Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::fma},
                         intrinsic->getIntrinsicID()));
  }
  return !instruction.mayReadOrWriteMemory() && !instruction.isIntDivRem() &&
         instruction.getOpcode() != Instruction::FDiv &&
         instruction.getOpcode() != Instruction::FRem;
}

void widen_dead_end(BasicBlock* from, BasicBlock* dead_end, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  Value* lane = build.first_lane(mask);
  DenseMap<Value*, Value*> copies;
  const auto in_lane = [&](Value* value) {
    Value* copy = copies.lookup(value);
    return copy != nullptr ? copy : values.in_lane(value, lane);
  };
  for (BasicBlock* block = dead_end; block != nullptr;
       from = std::exchange(block, block->getUniqueSuccessor())) {
    for (Instruction& instruction : drop_end(*block)) {
      build.SetCurrentDebugLocation(instruction.getDebugLoc());
      Value* copy = nullptr;
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        copy = in_lane(phi->getIncomingValueForBlock(from));
      } else if (primitive_of(instruction) == Primitive::lane) {
        copy = build.CreateZExt(lane, instruction.getType());
      } else if (primitive_of(instruction) == Primitive::lanes) {
        copy = build.getInt64(build.lanes);
      } else {
        copy = values.copy(instruction, [&](Use& operand) { return in_lane(operand); });
      }
      copies[&instruction] = copy;
    }
  }
  build.CreateUnreachable();
}

}  // namespace jitrun::simd
