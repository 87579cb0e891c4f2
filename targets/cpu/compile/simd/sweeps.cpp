#include "targets/cpu/compile/simd/sweeps.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cpu/compile/simd/vector_math.h"
#include "targets/cpu/compile/simd/widen.h"

namespace jitrun::simd {
namespace {

// A call of __jitrun_choose_lanes.
struct Choice {
  CallInst* call;

  int loop() const { return cast<ConstantInt>(call->getArgOperand(0))->getSExtValue(); }
  Function* sweep() const { return cast<Function>(call->getArgOperand(1)); }
  Value* count() const { return call->getArgOperand(2); }
  Value* row() const { return call->getArgOperand(3); }
  bool sums_are_short() const { return cast<ConstantInt>(call->getArgOperand(4))->isOne(); }

  void settle(Value* lanes) const {
    call->replaceAllUsesWith(lanes);
    call->eraseFromParent();
  }
};

SmallVector<Choice> choices_in(Module& module) {
  SmallVector<Choice> found;
  if (Function* primitive = module.getFunction("__jitrun_choose_lanes")) {
    for (User* user : primitive->users()) found.push_back({cast<CallInst>(user)});
  }
  return found;
}

// A gang takes its lanes from one row of the index space.
unsigned longest_row(Module& module, const Function* sweep) {
  std::uint64_t longest = 4;
  for (const Choice& choice : choices_in(module)) {
    if (choice.sweep() != sweep) continue;
    const auto* row = dyn_cast<ConstantInt>(choice.row());
    longest = std::max(longest, row != nullptr ? row->getLimitedValue(most_lanes) : most_lanes);
  }
  return PowerOf2Ceil(longest);
}

// The sweep's first argument says how many lanes were chosen. Nothing reads it until there is a
// gang, and the optimiser would stop passing it.
void keep_lanes_argument(Function& sweep) {
  IRBuilder<> build(&*sweep.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  build.CreateIntrinsic(Intrinsic::fake_use, {}, {sweep.getArg(0)});
}

void release_arguments(Module& module) {
  Function* keep = Intrinsic::getDeclarationIfExists(&module, Intrinsic::fake_use);
  while (keep != nullptr && !keep->use_empty())
    cast<Instruction>(keep->user_back())->eraseFromParent();
}

void hand_over_to(Function& gang, Function& sweep) {
  IRBuilder<> build(&*sweep.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* scope = sweep.getSubprogram()) {
    build.SetCurrentDebugLocation(DILocation::get(sweep.getContext(), 0, 0, scope));
  }
  const DebugLoc place = build.getCurrentDebugLocation();
  Instruction* end =
      SplitBlockAndInsertIfThen(build.CreateICmpNE(sweep.getArg(0), build.getInt64(1)),
                                build.GetInsertPoint(), /*Unreachable=*/true);
  build.SetInsertPoint(end);
  build.SetCurrentDebugLocation(place);
  build.CreateCall(&gang, to_vector_of<Value*>(make_pointer_range(sweep.args())))
      ->setCallingConv(gang.getCallingConv());
  build.CreateRetVoid();
  end->eraseFromParent();
}

// The lanes to use at run time: the gang's, or 1 if there are too few iterations. This must not
// depend on the actual thread count, or a reduction's rounding would too.
Value* lanes_for(const Choice& choice, const Gang& gang, int cores) {
  IRBuilder<> build(choice.call);
  if (gang.function == nullptr || gang.break_even == 1) return build.getInt64(gang.lanes);
  Value* pays =
      build.CreateAnd(build.CreateICmpSGE(choice.row(), build.getInt64(gang.break_even)),
                      build.CreateICmpSGE(choice.count(), build.getInt64(gang.break_even * cores)));
  return build.CreateSelect(pays, build.getInt64(gang.lanes), build.getInt64(1));
}

}  // namespace

void prepare_sweeps(Module& module, bool widens) {
  if (widens) {
    bound_primitives(module);
    for (const Choice& choice : choices_in(module)) keep_lanes_argument(*choice.sweep());
    return;
  }
  for (Function& function : module) use_one_lane(function);
  for (const Choice& choice : choices_in(module)) {
    choice.settle(ConstantInt::get(choice.call->getType(), 1));
  }
}

std::multimap<int, SweepOutcome> widen_sweeps(Module& module, codegen::Optimizer& optimizer,
                                              int cores) {
  std::multimap<int, SweepOutcome> outcomes;
  release_arguments(module);
  MapVector<Function*, Gang> gangs;
  MapVector<Function*, WidenOptions> wanted;
  for (const Choice& choice : choices_in(module)) {
    wanted[choice.sweep()] = {.most_lanes = longest_row(module, choice.sweep()),
                              .sums_are_short = choice.sums_are_short()};
  }
  for (const auto& [sweep, options] : wanted) gangs[sweep] = widen(*sweep, optimizer, options);
  for (const Choice& choice : choices_in(module)) {
    const Gang& gang = gangs[choice.sweep()];
    outcomes.emplace(choice.loop(), SweepOutcome{choice.sweep()->getName().str(), gang.lanes,
                                                 gang.reason, gang.has_inner_loop});
    choice.settle(lanes_for(choice, gang, cores));
  }
  for (const auto& [sweep, gang] : gangs) {
    if (gang.function != nullptr) hand_over_to(*gang.function, *sweep);
  }

  for (Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(gang_attribute)) continue;
    if (use_one_lane(function)) {
      optimizer.run(function,
                    "simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
                    "loop(loop-idiom,indvars)");
    }
    if (none_of(instructions(function), has_vector_math)) continue;
    const auto& target = optimizer.analyses().getResult<TargetIRAnalysis>(function);
    const unsigned preferred =
        target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
    offer_vector_math(function, std::min(preferred / 8, isa_of(function).vector_bytes));
  }
  return outcomes;
}

void widen_tiles(Module& module, codegen::Optimizer& optimizer) {
  Function* primitive = module.getFunction("__jitrun_tile_lanes");
  if (primitive == nullptr) return;
  MapVector<Function*, SmallVector<CallInst*>> questions;
  for (User* user : primitive->users())
    questions[cast<Function>(user->getOperand(0))].push_back(cast<CallInst>(user));
  for (const auto& [tile, calls] : questions) {
    const auto bytes = cast<ConstantInt>(calls[0]->getArgOperand(1))->getZExtValue();
    const auto lanes = std::min<unsigned>(2 * isa_of(*tile).vector_bytes / bytes, most_lanes);
    const Gang gang = widen(
        *tile, optimizer, {.fewest_lanes = lanes, .most_lanes = lanes, .may_leave_to_llvm = false});
    for (CallInst* call : calls) {
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), gang.lanes));
      call->eraseFromParent();
    }
    if (gang.function != nullptr) tile->replaceAllUsesWith(gang.function);
  }
}

void finish_sweeps(Module& module) {
  for (Function& function : module) {
    if (function.hasFnAttribute(gang_attribute)) finish_gang(function);
  }
}

}  // namespace jitrun::simd
