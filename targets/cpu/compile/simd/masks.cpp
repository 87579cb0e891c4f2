#include "targets/cpu/compile/simd/masks.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace jitrun::simd {
namespace {

using namespace PatternMatch;

bool is_mask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

// Whether it makes a mask from masks, lane by lane.
bool is_logic(const Instruction& instruction) {
  return is_mask(&instruction) &&
         (instruction.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(instruction));
}

// Chooses 32 or 64 bits a lane for each mask that outlives its block. Masks that are combined get
// the same width: that of the operands of most of their comparisons.
DenseMap<const Value*, unsigned> choose_widths(Function& function) {
  EquivalenceClasses<const Instruction*> webs;
  for (const Instruction& instruction : instructions(function)) {
    if (!is_mask(&instruction)) continue;
    webs.insert(&instruction);
    if (!is_logic(instruction)) continue;
    for (const Value* operand : instruction.operands()) {
      if (is_mask(operand) && isa<Instruction>(operand))
        webs.unionSets(&instruction, cast<Instruction>(operand));
    }
  }
  DenseMap<const Value*, unsigned> widths;
  for (const auto* web : webs) {
    if (!web->isLeader()) continue;
    bool outlives_block = false;
    int lead_of_doubles = 0;
    for (const Instruction* mask : webs.members(*web)) {
      outlives_block |= isa<PHINode>(mask) || mask->isUsedOutsideOfBlock(mask->getParent());
      if (isa<CmpInst>(mask))
        lead_of_doubles += mask->getOperand(0)->getType()->getScalarSizeInBits() == 64 ? 1 : -1;
    }
    if (!outlives_block) continue;
    for (const Instruction* mask : webs.members(*web))
      widths[mask] = lead_of_doubles >= 0 ? 64 : 32;
  }
  return widths;
}

class MaskWidener {
 public:
  MaskWidener(Function& function, const Isa& isa)
      : function_(function), isa_(isa), build_(function.getContext()) {}

  void run() {
    const DenseMap<const Value*, unsigned> widths = choose_widths(function_);
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
      for (Instruction& instruction : *block) {
        if (widths.contains(&instruction)) masks.push_back(&instruction);
      }
    }
    for (Instruction* mask : masks) {
      Value* wide = spread(*mask, mask->getType()->getWithNewBitWidth(widths.at(mask)));
      spread_[mask] = wide;
    }
    for (Instruction* mask : masks) {
      if (auto* phi = dyn_cast<PHINode>(mask)) connect(*phi);
      for (Use& use : make_early_inc_range(mask->uses())) redirect(use);
    }
    for (Instruction* mask : masks) {
      if (!is_logic(*mask)) continue;
      mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
  }

 private:
  Value* wide_form(Value* mask, Type* type) {
    return isa<Constant>(mask) ? build_.CreateSExt(mask, type) : spread_.at(mask);
  }

  Value* spread(Instruction& mask, Type* type) {
    build_.SetInsertPoint(is_logic(mask) ? &mask : mask.getNextNode());
    if (!is_logic(mask)) return build_.CreateSExt(&mask, type);
    if (auto* phi = dyn_cast<PHINode>(&mask))
      return build_.CreatePHI(type, phi->getNumIncomingValues());
    const auto operand = [&](unsigned k) { return wide_form(mask.getOperand(k), type); };
    if (isa<FreezeInst>(mask)) return build_.CreateFreeze(operand(0));
    if (auto* logic = dyn_cast<BinaryOperator>(&mask))
      return build_.CreateBinOp(logic->getOpcode(), operand(0), operand(1));

    Value* condition = mask.getOperand(0);
    if (!is_mask(condition)) return build_.CreateSelect(condition, operand(1), operand(2));
    if (match(&mask, m_LogicalAnd()))
      return build_.CreateAnd(operand(0), build_.CreateFreeze(operand(1)));
    if (match(&mask, m_LogicalOr()))
      return build_.CreateOr(operand(0), build_.CreateFreeze(operand(2)));
    return build_.CreateSelect(build_.CreateIsNeg(operand(0)), operand(1), operand(2));
  }

  void connect(PHINode& phi) {
    auto* wide = cast<PHINode>(spread_.at(&phi));
    for (const auto& [block, mask] : zip(phi.blocks(), phi.incoming_values()))
      wide->addIncoming(wide_form(mask, wide->getType()), block);
  }

  // The instructions that use a mask look at the sign of each lane.
  void redirect(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    Value* wide = spread_.at(use);
    if (is_logic(*user) || user == wide) return;
    build_.SetInsertPoint(user);
    use.set(build_.CreateIsNeg(wide));
    if (!isa<BitCastInst>(user)) return;
    for (User* test : make_early_inc_range(user->users())) shorten(*test, wide);
  }

  // To ask whether any lane is set, or all are, is quicker with the registers folded into one.
  void shorten(User& test, Value* wide) {
    auto* comparison = dyn_cast<ICmpInst>(&test);
    if (comparison == nullptr || !comparison->isEquality()) return;
    const bool asks_all = match(test.getOperand(1), m_AllOnes());
    if (!asks_all && !match(test.getOperand(1), m_Zero())) return;

    build_.SetInsertPoint(comparison);
    unsigned lanes = cast<FixedVectorType>(wide->getType())->getNumElements();
    while (lanes % 2 == 0 && wide->getType()->getPrimitiveSizeInBits() > 8 * isa_.vector_bytes) {
      lanes /= 2;
      Value* low = build_.CreateShuffleVector(wide, createSequentialMask(0, lanes, 0));
      Value* high = build_.CreateShuffleVector(wide, createSequentialMask(lanes, lanes, 0));
      wide = asks_all ? build_.CreateAnd(low, high) : build_.CreateOr(low, high);
    }
    Type* bits = build_.getIntNTy(lanes);
    test.setOperand(0, build_.CreateBitCast(build_.CreateIsNeg(wide), bits));
    test.setOperand(1, ConstantInt::getSigned(bits, asks_all ? -1 : 0));
  }

  Function& function_;
  const Isa& isa_;
  IRBuilder<> build_;
  DenseMap<Value*, Value*> spread_;
};

}  // namespace

void spread_masks(Function& function, const Isa& isa) {
  if (isa.has_mask_registers()) return;
  EliminateUnreachableBlocks(function);
  MaskWidener(function, isa).run();
}

}  // namespace jitrun::simd
