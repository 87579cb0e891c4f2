#include "targets/llvm/calls.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include "frontend/isolation.h"
#include "targets/llvm/debug_info.h"
#include "targets/llvm/unwinding.h"

namespace jitrun::codegen {

using namespace llvm;

SmallVector<CallInst*> calls_of(const Module& module, StringRef name) {
  SmallVector<CallInst*> calls;
  if (Function* callee = module.getFunction(name)) {
    for (User* user : callee->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) calls.push_back(call);
    }
  }
  return calls;
}

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

FunctionSet functions_reaching(Module& module, InstructionTest wanted) {
  SmallVector<Function*> pending;
  for (Function& function : module) {
    if (any_of(instructions(function), wanted)) pending.push_back(&function);
  }
  FunctionSet found;
  while (!pending.empty()) {
    Function* function = pending.pop_back_val();
    if (!found.insert(function).second) continue;
    for (User* user : function->users()) {
      if (auto* call = dyn_cast<CallBase>(user)) pending.push_back(call->getFunction());
    }
  }
  return found;
}

void inline_everywhere(Module& module, const FunctionSet& functions) {
  SmallVector<Function*> callees_first;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      Function* function = component->front()->getFunction();
      if (!component.hasCycle() && functions.contains(function)) callees_first.push_back(function);
    }
  }
  for (Function* function : callees_first) {
    if (!isInlineViable(*function).isSuccess()) continue;
    for (User* user : to_vector(function->users())) {
      auto* call = dyn_cast<CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != function) continue;
      frontend::check_limits();
      InlineFunctionInfo info;
      InlineFunction(*call, info, /*MergeAttributes=*/true);
    }
    if (function->use_empty() && function->isDiscardableIfUnused()) function->eraseFromParent();
  }
}

void inline_callers_of(Module& module, InstructionTest wanted) {
  FunctionSet functions = functions_reaching(module, wanted);
  functions.remove_if([](const Function* f) {
    const DISubprogram* source = f->getSubprogram();
    const bool is_users = source != nullptr && is_users_file(source->getFilename());
    return is_exact(*f) || must_stay_a_call(*f) ||
           (f->hasFnAttribute(Attribute::NoInline) && !is_users);
  });
  inline_everywhere(module, functions);
}

void promote_locals(Function& function, bool split) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  if (split) {
    SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
  } else {
    PromotePass().run(function, analyses);
  }
}

}  // namespace jitrun::codegen
