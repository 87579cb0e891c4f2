#include "targets/llvm/unwinding.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "targets/llvm/calls.h"

namespace jitrun::codegen {
namespace {

using namespace llvm;

constexpr StringRef may_fail = "__jitrun_may_fail";
constexpr StringRef runs_in_cleanup = "jitrun-cleanup";

bool terminates(const LandingPadInst& pad) {
  return any_of(*pad.getParent(), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call != nullptr && call->getCalledOperand()->getName().contains("terminate");
  });
}

// Clang calls std::terminate if a destructor throws during unwinding. Without those landing pads,
// the new exception replaces the old one.
void remove_terminations(Function& function) {
  for (BasicBlock& block : function) {
    auto* call = dyn_cast<InvokeInst>(block.getTerminator());
    if (call == nullptr || !terminates(*call->getLandingPadInst())) continue;
    changeToCall(call);
  }
  EliminateUnreachableBlocks(function);
}

// Marks the functions that landing pads call, which are destructors or the like. See
// must_stay_a_call().
void label_cleanups(Function& function) {
  SetVector<BasicBlock*> blocks;
  blocks.insert_range(
      make_filter_range(make_pointer_range(function), std::mem_fn(&BasicBlock::isLandingPad)));
  for (std::size_t k = 0; k < blocks.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    blocks.insert_range(successors(blocks[k]));
    for (Instruction& instruction : *blocks[k]) {
      const auto* call = dyn_cast<CallBase>(&instruction);
      Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration()) callee->addFnAttr(runs_in_cleanup);
    }
  }
}

// Whether this call shows which destructors are pending: an invoke has a landing pad that runs
// them, and a plain call of a defined function means that there are none.
bool shows_cleanups(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return isa<InvokeInst>(instruction) || (callee != nullptr && !callee->isDeclaration());
}

// An earlier invoke whose landing pad is right for `failure` too, because the same objects are
// alive on every path between them. Null if there is none.
InvokeInst* invoke_before(CallInst& failure, const DominatorTree& dominators) {
  SetVector<BasicBlock*> blocks;
  blocks.insert(failure.getParent());
  SmallVector<Instruction*> last_calls;
  for (std::size_t k = 0; k < blocks.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    const auto last = find_if(reverse(*blocks[k]), shows_cleanups);
    if (last != blocks[k]->rend()) {
      last_calls.push_back(&*last);
    } else if (blocks[k]->isEntryBlock() || blocks[k]->isLandingPad()) {
      return nullptr;
    } else {
      blocks.insert_range(predecessors(blocks[k]));
    }
  }
  if (last_calls.empty() || !all_of(last_calls, IsaPred<InvokeInst>)) return nullptr;
  BasicBlock* pad = cast<InvokeInst>(last_calls[0])->getUnwindDest();
  const auto has_pad = [&](const Instruction* i) {
    return isa<InvokeInst>(i) && cast<InvokeInst>(i)->getUnwindDest() == pad;
  };
  if (!all_of(last_calls, has_pad)) return nullptr;
  // The pad's operands must have their values on the new edge as well.
  for (const DomTreeNode* node = dominators[failure.getParent()]; node; node = node->getIDom()) {
    if (has_pad(node->getBlock()->getTerminator()))
      return cast<InvokeInst>(node->getBlock()->getTerminator());
  }
  return nullptr;
}

// A check fails by a call into the runtime that does not return.
void route_failures(Function& function) {
  SmallVector<std::pair<CallInst*, InvokeInst*>> routes;
  const DominatorTree dominators(function);
  for (BasicBlock& block : function) {
    auto* call = dyn_cast_or_null<CallInst>(block.getTerminator()->getPrevNode());
    if (call == nullptr || !call->isIndirectCall() || !isa<UnreachableInst>(block.getTerminator()))
      continue;
    if (InvokeInst* model = invoke_before(*call, dominators)) routes.emplace_back(call, model);
  }
  for (const auto& [call, model] : routes) {
    BasicBlock* pad = model->getUnwindDest();
    for (PHINode& phi : pad->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(model->getParent()), call->getParent());
    changeToInvokeAndSplitBasicBlock(call, pad);
  }
}

void set_nounwind(Module& module, bool value) {
  for (Function& function : module) {
    if (function.isDeclaration() && !value) continue;
    value ? function.setDoesNotThrow() : function.removeFnAttr(Attribute::NoUnwind);
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr) continue;
      const Function* callee = call->getCalledFunction();
      if (value && callee == nullptr) call->setDoesNotThrow();
      if (!value && callee != nullptr && !callee->isDeclaration())
        call->removeFnAttr(Attribute::NoUnwind);
    }
  }
}

bool has_cleanups(const Module& module) {
  return any_of(module, std::mem_fn(&Function::hasPersonalityFn));
}

// Only source with `system_headers` can.
bool catches(const Module& module) {
  const Function* handler = module.getFunction("__cxa_begin_catch");
  return handler != nullptr && any_of(handler->users(), [](const User* use) {
           return cast<Instruction>(use)->getFunction()->getName() != "__clang_call_terminate";
         });
}

}  // namespace

void prepare_unwinding(Module& module) {
  // With no destructors to run, an exception needs only the unwind tables. Everything is then
  // marked nounwind, which gives better code.
  set_nounwind(module, !has_cleanups(module));
  if (!has_cleanups(module)) return;
  // If an exception comes from a call that was thought not to throw, C++'s personality routine ends
  // the process. C's goes on unwinding, but knows no handlers.
  if (!catches(module)) module.getFunction("__gxx_personality_v0")->setName("__gcc_personality_v0");
  for (Function& function : module) {
    if (!function.hasPersonalityFn()) continue;
    remove_terminations(function);
    label_cleanups(function);
  }
}

// invoke_before() reads calls of these functions to learn which destructors are pending, and
// inlining would hide them.
bool must_stay_a_call(const Function& function) {
  return function.getName() == may_fail || function.hasFnAttribute(runs_in_cleanup);
}

void finish_unwinding(Module& module) {
  for (Function& function : module) {
    if (function.hasPersonalityFn()) route_failures(function);
  }
  if (catches(module)) set_nounwind(module, false);  // The checks have made more of it throw.
  Function* marker = module.getFunction(may_fail);
  if (marker == nullptr) return;
  while (!marker->use_empty()) {
    auto* call = cast<CallBase>(marker->user_back());
    (isa<InvokeInst>(call) ? changeToCall(cast<InvokeInst>(call)) : call)->eraseFromParent();
  }
  marker->eraseFromParent();
}

}  // namespace jitrun::codegen
