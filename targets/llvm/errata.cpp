#include "targets/llvm/errata.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>

namespace jitrun::codegen {
namespace {

using namespace llvm;

// Whether inlining could put the function's body in a loop.
bool may_be_inlined_into_loop(llvm::Function& function, SmallPtrSetImpl<llvm::Function*>& seen) {
  if (function.hasFnAttribute(Attribute::NoInline)) return false;
  if (!seen.insert(&function).second) return true;
  return any_of(function.users(), [&](User* user) {
    auto* call = dyn_cast<CallBase>(user);
    if (call == nullptr) return true;
    SmallVector<BasicBlock*> next(successors(call->getParent()));
    return (!next.empty() && isPotentiallyReachableFromMany(next, call->getParent(), nullptr)) ||
           may_be_inlined_into_loop(*call->getFunction(), seen);
  });
}

// Once a helper is inlined into a loop, EarlyCSE applies its __restrict from one call to the next
// (#223170).
void forget_restrict_in_loops(llvm::Function& function) {
  const auto is_restrict = [](Argument& a) { return a.hasNoAliasAttr() && !a.hasStructRetAttr(); };
  SmallPtrSet<llvm::Function*, 8> seen;
  if (none_of(function.args(), is_restrict) || !may_be_inlined_into_loop(function, seen)) return;
  for (Argument& parameter : make_filter_range(function.args(), is_restrict))
    parameter.removeAttr(Attribute::NoAlias);
}

// InstCombine folds a select into a masked load by moving the load to the select, which may be
// after a store (#215453). It leaves alone a load that has a second use, so each masked load gets a
// fake use (a "pin") while InstCombine runs.
class MaskedLoadPins {
 public:
  void add(llvm::Function& function) {
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::masked_load) continue;
      IRBuilder<> build(instruction.getNextNode());
      pins_.emplace_back(
          build.CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Type*>(), {&instruction}));
    }
  }
  void remove() {
    for (const WeakVH& pin : std::exchange(pins_, {})) {
      if (pin != nullptr) cast<Instruction>(pin)->eraseFromParent();
    }
  }

 private:
  std::vector<WeakVH> pins_;
};

bool shifts_in_place(const Instruction& instruction) {
  const auto* move = dyn_cast<MemMoveInst>(&instruction);
  const auto* source = move != nullptr ? dyn_cast<GEPOperator>(move->getSource()) : nullptr;
  return source != nullptr && source->getPointerOperand() == move->getDest();
}

bool is_safe_to_run(StringRef pass, const Any& unit) {
  // It forwards a store to the next iteration's load past a narrower store (#224832).
  if (pass == "LoopLoadEliminationPass") return false;
  // It drops a memmove within what a memset filled, even one that reads beyond that (#206451).
  return pass != "MemCpyOptPass" ||
         none_of(instructions(*any_cast<const llvm::Function*>(unit)), shifts_in_place);
}

// The narrowest and the widest width, in bits, to which `value` truncates an induction variable of
// the loop. `i % 8` truncates `i` to 3 bits.
std::optional<std::pair<unsigned, unsigned>> counter_widths(const SCEV* value, const Loop& loop) {
  std::optional<std::pair<unsigned, unsigned>> widths;
  SCEVExprContains(value, [&](const SCEV* part) {
    if (!isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part)) return false;
    const auto* counter = dyn_cast<SCEVAddRecExpr>(cast<SCEVCastExpr>(part)->getOperand());
    if (counter == nullptr || counter->getLoop() != &loop) return false;
    const unsigned bits = counter->getType()->getIntegerBitWidth();
    const auto [least, greatest] = widths.value_or(std::pair(bits, bits));
    widths = {std::min(least, bits), std::max(greatest, bits)};
    return false;
  });
  return widths;
}

// The vectoriser tests at run time that counters do not wrap, but takes the test of a wide one to
// cover a narrow one: `t[i % 512] + t[i % 8]` reads `t[i]` twice (#215690).
void hide_narrow_counters(const Loop& loop, ScalarEvolution& evolution) {
  SmallVector<std::pair<Instruction*, unsigned>> counters;
  unsigned widest = 32;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (!instruction.getType()->isIntegerTy()) continue;
      if (const auto widths = counter_widths(evolution.getSCEV(&instruction), loop)) {
        counters.emplace_back(&instruction, widths->first);
        widest = std::max(widest, widths->second);
      }
    }
  }
  for (const auto& [counter, bits] : counters) {
    if (bits == widest) continue;
    evolution.forgetValue(counter);
    auto* frozen = new FreezeInst(counter, "", *counter->getInsertionPointAfterDef());
    counter->replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
  }
}

// In `do { more = ...; i += more; } while (more)`, the vectoriser gives `i` a last step that it
// does not take (#205799).
void hide_uneven_last_steps(const Loop& loop, ScalarEvolution& evolution) {
  BasicBlock* latch = loop.getLoopLatch();
  if (latch == nullptr) return;
  for (PHINode& phi : loop.getHeader()->phis()) {
    auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(latch));
    const auto is_outside = [&](User* user) { return !loop.contains(cast<Instruction>(user)); };
    if (next == nullptr || !evolution.isSCEVable(phi.getType()) ||
        none_of(next->users(), is_outside))
      continue;
    const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    if (counter == nullptr || counter->getLoop() != &loop ||
        evolution.getSCEV(next) == counter->getPostIncExpr(evolution)) {
      continue;
    }
    evolution.forgetLoop(&loop);
    phi.setIncomingValueForBlock(latch,
                                 new FreezeInst(next, "", latch->getTerminator()->getIterator()));
  }
}

// The vectoriser turns `i -= step` into `i += -step` and keeps the `nuw` flag, though that addition
// wraps.
void forget_unsigned_countdowns(const Loop& loop) {
  for (PHINode& phi : loop.getHeader()->phis()) {
    for (Value* next : phi.incoming_values()) {
      auto* step = dyn_cast<BinaryOperator>(next);
      if (step != nullptr && step->getOpcode() == Instruction::Sub && step->getOperand(0) == &phi)
        step->setHasNoUnsignedWrap(false);
    }
  }
}

struct HideCountersPass : PassInfoMixin<HideCountersPass> {
  static PreservedAnalyses run(llvm::Function& function, FunctionAnalysisManager& analyses) {
    const unsigned size = function.getInstructionCount();
    for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      if (!loop->isInnermost()) continue;
      ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
      forget_unsigned_countdowns(*loop);
      hide_narrow_counters(*loop, evolution);
      hide_uneven_last_steps(*loop, evolution);
    }
    return function.getInstructionCount() == size ? PreservedAnalyses::all()
                                                  : PreservedAnalyses::none();
  }
};

// The vectoriser may do a conditional, loop-invariant division only if the first lane is active,
// and give the other lanes garbage. So we move the division before the loop. There it runs
// unconditionally, so a divisor that would trap is replaced with 1.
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
// (#218844). Those of a 32-bit product do not.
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

// `c ? (x & bits) | (y & ~bits) : y` becomes a masked vpternlog with the wrong truth table
// (#157929). A fence keeps the select from becoming its mask.
void separate_bit_merge(Instruction& select) {
  using namespace PatternMatch;
  const auto* type = dyn_cast<FixedVectorType>(select.getType());
  if (!isa<SelectInst>(select) || type == nullptr ||
      !(type->isIntOrIntVectorTy(32) || type->isIntOrIntVectorTy(64))) {
    return;
  }
  for (Use& side : drop_begin(select.operands())) {
    const auto some_bits = m_And(m_Value(), m_Constant());
    if (!match(side.get(), m_BinOp(some_bits, some_bits))) continue;
    IRBuilder<> build(&select);
    Type* reals = type->getWithNewType(type->isIntOrIntVectorTy(32) ? build.getFloatTy()
                                                                    : build.getDoubleTy());
    side = build.CreateBitCast(build.CreateArithmeticFence(build.CreateBitCast(side, reals), reals),
                               select.getType());
  }
}

}  // namespace

void avoid_simplifier_errata(llvm::Module& module) {
  for (llvm::Function& function : module) forget_restrict_in_loops(function);
  // LLVM folds fdim(inf, inf) to a NaN, though it is 0.
  for (const char* name : {"fdim", "fdimf"}) {
    if (llvm::Function* function = module.getFunction(name))
      function->addFnAttr(Attribute::NoBuiltin);
  }
}

void avoid_pass_errata(PassBuilder& builder) {
  PassInstrumentationCallbacks& callbacks = *builder.getPassInstrumentationCallbacks();
  callbacks.registerShouldRunOptionalPassCallback(is_safe_to_run);
  const auto pins = std::make_shared<MaskedLoadPins>();
  callbacks.registerBeforeNonSkippedPassCallback([pins](StringRef pass, const Any& unit) {
    if (pass == "InstCombinePass")
      pins->add(const_cast<llvm::Function&>(*any_cast<const llvm::Function*>(unit)));
  });
  callbacks.registerAfterPassCallback(
      [pins](StringRef, const Any&, const PreservedAnalyses&) { pins->remove(); });
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel level) {
        if (level != OptimizationLevel::O0) passes.addPass(HideCountersPass());
      });
}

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
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      separate_bit_merge(instruction);
      narrow_short_product(instruction);
    }
  }
}

}  // namespace jitrun::codegen
