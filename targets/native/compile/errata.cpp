#include "targets/native/compile/errata.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace jitrun::native {
namespace {

using namespace llvm;

// Under a condition, the vectoriser may do a division that all lanes share only if the first lane
// is active, and give the others garbage. Before the loop it is under none, and so must not trap.
void hoist_shared_division(Instruction& division, const Loop& loop, Instruction& before) {
  bool moved = false;
  const auto is_shared = [&](Value* v) { return loop.makeLoopInvariant(v, moved, &before); };
  if (!all_of(division.operands(), is_shared)) return;
  IRBuilder<> build(&before);
  Value* dividend = build.CreateFreeze(division.getOperand(0));
  Value* divisor = build.CreateFreeze(division.getOperand(1));
  Type* type = division.getType();
  Value* traps = build.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    Value* is_least = build.CreateICmpEQ(
        dividend, build.getInt(APInt::getSignedMinValue(type->getIntegerBitWidth())));
    Value* negates = build.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    traps = build.CreateOr(traps, build.CreateAnd(is_least, negates));
  }
  division.setOperand(0, dividend);
  division.setOperand(1, build.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
  division.moveBefore(before.getIterator());
}

bool may_trap(const Instruction& division) {
  return division.isIntDivRem() && division.getType()->isIntegerTy() &&
         !isSafeToSpeculativelyExecute(&division);
}

// The high bits of a 64-bit product of two shorts lose their sign when it becomes a pmulhw
// (llvm-project #218844). Those of a 32-bit product do not.
void narrow_short_product(Instruction& product) {
  Type* type = product.getType();
  const auto is_short = [&](const Value* factor) {
    return ComputeMaxSignificantBits(factor, product.getDataLayout()) <= 16;
  };
  if (product.getOpcode() != Instruction::Mul || !type->isVectorTy() ||
      type->getScalarSizeInBits() <= 32 || !all_of(product.operands(), is_short)) {
    return;
  }
  IRBuilder<> build(&product);
  const auto factor = [&](unsigned k) {
    return build.CreateTrunc(product.getOperand(k), type->getWithNewBitWidth(32));
  };
  Value* first = factor(0);
  product.replaceAllUsesWith(build.CreateSExt(build.CreateMul(first, factor(1)), type));
  product.eraseFromParent();
}

}  // namespace

void avoid_vectorizer_errata(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (none_of(instructions(function), may_trap)) continue;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      if (!loop->isInnermost()) continue;
      BasicBlock* before = dominators.getNode(loop->getHeader())->getIDom()->getBlock();
      for (BasicBlock* block : loop->blocks()) {
        for (Instruction& instruction : make_early_inc_range(*block)) {
          if (may_trap(instruction))
            hoist_shared_division(instruction, *loop, *before->getTerminator());
        }
      }
    }
  }
}

void avoid_back_end_errata(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      narrow_short_product(instruction);
  }
}

}  // namespace jitrun::native
