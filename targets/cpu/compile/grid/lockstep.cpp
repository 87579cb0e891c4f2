#include "targets/cpu/compile/grid/lockstep.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cpu/compile/grid/primitives.h"
#include "targets/llvm/calls.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

const Value* address_of(const Instruction& access) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) return update->getPointerOperand();
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&access)) return swap->getPointerOperand();
  return getLoadStorePointerOperand(&access);
}

// Whether `value` is the same in every iteration. Errs towards true: the results of plain loads and
// calls count as invariant if their operands are.
bool is_invariant(const Value* value, const Loop& loop) {
  SetVector<const Value*> sources;
  sources.insert(value);
  for (std::size_t k = 0; k < sources.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    const auto* instruction = dyn_cast<Instruction>(sources[k]);
    if (instruction == nullptr || !loop.contains(instruction)) continue;
    if (isa<PHINode>(instruction) || instruction->isAtomic()) return false;
    sources.insert(instruction->value_op_begin(), instruction->value_op_end());
  }
  return true;
}

bool decides_branch(const Instruction& read, function_ref<bool(const BasicBlock*)> counts) {
  SetVector<const User*> users(read.user_begin(), read.user_end());
  for (std::size_t k = 0; k < users.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    const auto* user = cast<Instruction>(users[k]);
    if (user->isTerminator() && counts(user->getParent())) return true;
    users.insert(user->user_begin(), user->user_end());
  }
  return false;
}

// Whether `read` is how its loop waits for another thread. Loops that make progress alone, such as
// a compare-and-swap retry or a work queue, must not count: a yield forces a fiber for each thread.
bool polls(const Instruction& read, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(read.getParent());
  if (loop == nullptr || read.use_empty() || (!read.isAtomic() && !is_shared_volatile(read)) ||
      address_of(read) == nullptr || !is_invariant(address_of(read), *loop)) {
    return false;
  }
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&read)) {
    if (!is_invariant(swap->getCompareOperand(), *loop)) return false;
  } else if (const auto* update = dyn_cast<AtomicRMWInst>(&read)) {
    const auto* step = dyn_cast<ConstantInt>(update->getValOperand());
    const bool adds =
        is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation());
    if (adds && (step == nullptr || !step->isZero())) return false;
  }
  return decides_branch(read, [&](const BasicBlock* block) {
    return loops.getLoopFor(block) == loop && (read.isAtomic() || loop->isLoopExiting(block));
  });
}

// An insertion point on each of the loop's back edges. Splits an edge if need be.
SmallVector<Instruction*> back_edges(Loop& loop, LoopInfo& loops) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  SmallVector<Instruction*> places;
  for (BasicBlock* latch : SetVector<BasicBlock*>(latches.begin(), latches.end())) {
    if (latch->getSingleSuccessor() == nullptr)
      latch = SplitEdge(latch, loop.getHeader(), nullptr, &loops);
    places.push_back(latch->getTerminator());
  }
  return places;
}

Value* rejoin(Instruction& before, unsigned position) {
  IRBuilder<> build(&before);
  return call_primitive(build, primitive::converge, build.getInt32Ty(), {build.getInt32(position)});
}

}  // namespace

bool is_shared_volatile(const Instruction& instruction) {
  if (!instruction.isVolatile() || instruction.isAtomic()) return false;
  const Value* address = getLoadStorePointerOperand(&instruction);
  return address == nullptr || !isa<AllocaInst>(getUnderlyingObject(address));
}

void yield_in_polling_loops(Function& function) {
  const auto may_poll = [](const Instruction& i) { return i.isAtomic() || is_shared_volatile(i); };
  if (none_of(instructions(function), may_poll)) return;
  LoopInfo loops{DominatorTree(function)};
  if (loops.empty()) return;
  codegen::promote_locals(function, true);
  SetVector<Loop*> polling;
  for (const Instruction& instruction : instructions(function)) {
    if (polls(instruction, loops)) polling.insert(loops.getLoopFor(instruction.getParent()));
  }
  for (Loop* loop : polling) {
    for (Instruction* place : back_edges(*loop, loops)) {
      IRBuilder<> build(place);
      call_primitive(build, primitive::yield, build.getVoidTy());
    }
  }
}

// Each volatile access or active_mask gets a position number. Lanes wait at each position, and
// those at the lowest go first. Unoptimised code is in source order, so lanes that took different
// branches meet where the branches join. A loop's back edge is numbered after its whole body, so
// that no lane starts an iteration before the others have ended the previous one.
void keep_warps_in_step(Function& function) {
  const auto is_step = [](const Instruction& i) {
    return is_shared_volatile(i) || codegen::callee_name(i) == primitive::active_mask;
  };
  if (none_of(instructions(function), is_step)) return;
  LoopInfo loops{DominatorTree(function)};
  SmallVector<Instruction*> steps;
  for (Instruction& instruction : instructions(function)) {
    if (is_step(instruction)) steps.push_back(&instruction);
  }
  // The gap leaves numbers for a wait after a store, and for the back edges of enclosing loops.
  constexpr unsigned spacing = 256;
  MapVector<Loop*, unsigned> last_positions;
  unsigned position = 0;
  for (Instruction* step : steps) {
    position += spacing;
    for (Loop* loop = loops.getLoopFor(step->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      last_positions[loop] = position;
    }
    Value* lanes = rejoin(*step, position);
    if (step->mayWriteToMemory() && step->isVolatile()) rejoin(*step->getNextNode(), position + 1);
    if (step->isVolatile()) continue;
    step->replaceAllUsesWith(lanes);
    step->eraseFromParent();
  }
  for (const auto& [loop, last] : last_positions) {
    for (Instruction* place : back_edges(*loop, loops))
      rejoin(*place, last + spacing - loop->getLoopDepth());
  }
}

}  // namespace jitrun::cpu
