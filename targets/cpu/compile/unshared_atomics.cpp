#include "targets/cpu/compile/unshared_atomics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "targets/cpu/compile/grid/entries.h"
#include "targets/cpu/grid_abi.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

bool is_shared_memory(const Value* object) {
  const auto* load = dyn_cast<LoadInst>(object);
  if (load == nullptr || !is_entry(*load->getFunction())) return false;
  std::int64_t offset = 0;
  const Value* base =
      GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
  return base == load->getFunction()->getArg(row_entry::block) &&
         offset == offsetof(abi::Block, shared);
}

bool is_update(const Instruction& instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

}  // namespace

void mark_unshared_atomics(llvm::Module& module) {
  llvm::Function* marker = module.getFunction("__jitrun_unshared");
  const auto is_unshared = [&](const Value* object) {
    const auto* call = dyn_cast<CallInst>(object);
    return call != nullptr ? call->getCalledOperand() == marker : is_shared_memory(object);
  };
  for (llvm::Function& function : module) {
    for (Instruction& update : make_filter_range(instructions(function), is_update)) {
      SmallVector<const Value*> objects;
      getUnderlyingObjects(update.getOperand(0), objects);
      if (all_of(objects, is_unshared)) setAtomicSyncScopeID(&update, SyncScope::SingleThread);
    }
  }
  while (marker != nullptr && !marker->use_empty()) {
    auto* call = cast<CallInst>(marker->user_back());
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
}

void lower_unshared_atomics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Instruction& update : make_early_inc_range(instructions(function))) {
      if (!is_update(update) || getAtomicSyncScopeID(&update) != SyncScope::SingleThread) continue;
      if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&update)) {
        lowerAtomicCmpXchgInst(exchange);
      } else {
        lowerAtomicRMWInst(cast<AtomicRMWInst>(&update));
      }
    }
  }
}

}  // namespace jitrun::cpu
