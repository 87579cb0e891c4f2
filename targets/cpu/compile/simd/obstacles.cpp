// The danger is a lane that waits for another of its own gang, as at a lock: the other cannot move
// until the first is done.
#include "targets/cpu/compile/simd/obstacles.h"

namespace jitrun::simd {
namespace {

constexpr unsigned most_instructions = 12'000;

bool may_wait(const Function& function, SmallPtrSetImpl<const Function*>& seen);

bool may_wait(const CallBase& call, SmallPtrSetImpl<const Function*>& seen) {
  if (call.doesNotReturn() || call.doesNotAccessMemory()) return false;
  if (call.isInlineAsm()) return true;
  if (const Function* callee = call.getCalledFunction()) return may_wait(*callee, seen);
  return any_of(*call.getModule(), [&](const Function& candidate) {
    return candidate.hasAddressTaken() && may_wait(candidate, seen);
  });
}

bool may_wait(const Function& function, SmallPtrSetImpl<const Function*>& seen) {
  if (!seen.insert(&function).second) return false;
  const StringRef name = function.getName();
  if (name == "__cxa_guard_acquire" || name.starts_with("pthread_")) return true;
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr ? is_collective(*call) || may_wait(*call, seen) : is_poll(instruction);
  });
}

}  // namespace

std::optional<StringRef> find_obstacle(const Function& function) {
  if (function.getInstructionCount() > most_instructions) return "its code is too long";
  SmallPtrSet<const Function*, 8> seen;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<IndirectBrInst, CallBrInst>(instruction)) return "it has a computed goto";
    if (isa<InvokeInst>(instruction)) return "it may fail while a local needs its destructor";
    const auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local != nullptr && !local->isStaticAlloca()) return "it has an array of variable length";
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && may_wait(*call, seen)) return "it calls code that may wait for a thread";
  }
  return std::nullopt;
}

std::optional<StringRef> find_obstacle(const Flow& flow, const Divergence& divergence) {
  if (divergence.parts_a_collective()) return "its threads synchronise in different branches";
  for (const BasicBlock& block : *flow[0].block->getParent()) {
    if (flow.is_dead_end(&block) && any_of(block, is_collective)) {
      return "its threads synchronise on the way to a failure";
    }
    if (none_of(block, is_poll)) continue;
    for (const Loop* loop = flow.loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      if (divergence.is_divergent(loop)) return "it has a loop that may wait for a thread";
    }
  }
  return std::nullopt;
}

}  // namespace jitrun::simd
