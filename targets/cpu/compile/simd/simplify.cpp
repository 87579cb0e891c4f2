#include "targets/cpu/compile/simd/simplify.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace jitrun::simd {
namespace {

constexpr unsigned most_inlined_instructions = 6000;
constexpr unsigned most_unrolled_trips = 16;
constexpr unsigned most_unrolled_instructions = 1500;

bool calls_itself(const Function& function) {
  return any_of(function.users(), [&](const User* user) {
    return isa<CallInst>(user) && cast<CallInst>(user)->getFunction() == &function;
  });
}

// A helper that stays a call runs lane by lane. Returns whether any was inlined.
bool inline_helpers(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  }
  unsigned size = function.getInstructionCount();
  bool inlined = false;
  for (std::size_t k = 0; k < calls.size(); ++k) {
    CallBase& call = *calls[k];
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || call.isNoInline() || call.doesNotReturn() ||
        any_of(*callee, std::mem_fn(&BasicBlock::isLandingPad)) || calls_itself(*callee) ||
        size + callee->getInstructionCount() > most_inlined_instructions) {
      continue;
    }
    InlineFunctionInfo info;
    if (!InlineFunction(call, info, /*MergeAttributes=*/true).isSuccess()) continue;
    size += callee->getInstructionCount();
    append_range(calls, info.InlinedCallSites);
    inlined = true;
  }
  return inlined;
}

bool steps_through_local(const Loop& loop, Instruction& instruction, ScalarEvolution& evolution) {
  Value* pointer = getLoadStorePointerOperand(&instruction);
  return pointer != nullptr && isa<AllocaInst>(getUnderlyingObject(pointer)) &&
         evolution.hasComputableLoopEvolution(evolution.getSCEV(pointer), &loop);
}

// Returns the loop's size once the loops marked here, it or those in it, are unrolled.
unsigned mark_for_unrolling(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution,
                            bool& marked) {
  unsigned size = 0;
  bool indexes_local = false;
  for (Loop* inner : loop) size += mark_for_unrolling(*inner, loops, evolution, marked);
  for (BasicBlock* block : loop.blocks()) {
    if (loops.getLoopFor(block) == &loop) size += block->size();
    indexes_local |=
        any_of(*block, [&](auto& i) { return steps_through_local(loop, i, evolution); });
  }
  const unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (!indexes_local || trips == 0 || trips > most_unrolled_trips ||
      trips * size > most_unrolled_instructions ||
      hasUnrollTransformation(&loop) != TM_Unspecified) {
    return size;
  }
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", trips);
  marked = true;
  return trips * size;
}

// SROA cannot put a local array in registers while a loop indexes it, so short such loops are
// marked for unrolling. Returns whether any was.
bool mark_for_unrolling(Function& function, FunctionAnalysisManager& analyses) {
  if (none_of(function.getEntryBlock(), IsaPred<AllocaInst>)) return false;
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  bool marked = false;
  for (Loop* loop : loops) {
    mark_for_unrolling(*loop, loops, analyses.getResult<ScalarEvolutionAnalysis>(function), marked);
  }
  return marked;
}

// LLVM merges the stores on the two sides of an `if` only if their join has no other predecessor.
// The edge on which lanes with no iteration skip the body is a third, so the two sides get a join
// of their own. Returns whether that changed anything.
bool separate_guards(Function& function) {
  bool changed = false;
  for (BasicBlock* guard : to_vector(make_pointer_range(function))) {
    auto* branch = dyn_cast<BranchInst>(guard->getTerminator());
    if (branch == nullptr || branch->isUnconditional() ||
        primitive_of(*branch->getCondition()) != Primitive::lane_below) {
      continue;
    }
    BasicBlock* end = branch->getSuccessor(1);
    SmallVector<BasicBlock*> sides(predecessors(end));
    erase(sides, guard);
    if (sides.size() == 2) changed |= SplitBlockPredecessors(end, sides, "") != nullptr;
  }
  return changed;
}

}  // namespace

void simplify_for_lanes(Function& function, codegen::Optimizer& optimizer) {
  if (inline_helpers(function)) {
    optimizer.run(function,
                  "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
                  "loop-mssa(licm),loop(loop-unroll-full),sroa");
  }
  if (mark_for_unrolling(function, optimizer.analyses())) {
    optimizer.run(function,
                  "loop(loop-unroll-full),sroa,early-cse<memssa>,"
                  "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)");
  }
  if (separate_guards(function))
    optimizer.run(function, "instcombine<no-verify-fixpoint>,simplifycfg");
  // Clang passes a pair of floats as a vector.
  if (any_of(instructions(function), [](auto& i) { return i.getType()->isVectorTy(); })) {
    optimizer.run(function, "scalarizer<load-store>,instsimplify");
  }
  EliminateUnreachableBlocks(function);
}

}  // namespace jitrun::simd
