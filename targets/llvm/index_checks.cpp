#include "targets/llvm/index_checks.h"

#include "runtime/contract/abi.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/debug_info.h"
#include "targets/llvm/services.h"

namespace jitrun::codegen {
namespace {

using namespace llvm;

constexpr StringRef check_index = "__jitrun_check_index";

void erase_calls(llvm::Module& module, StringRef name) {
  for (CallInst* call : calls_of(module, name)) call->eraseFromParent();
}

}  // namespace

void lower_index_checks(llvm::Module& module, const Settings& settings) {
  if (settings.boundscheck) {
    // The check is within the prelude's accessor. Inlining that gives it the user's line.
    inline_callers_of(module, [](const Instruction& i) { return callee_name(i) == check_index; });
    for (CallInst* call : calls_of(module, check_index)) {
      const DILocation* place = users_line(*call);
      if (place == nullptr) continue;
      IRBuilder<> build(call);
      branch_to_failure(build, build.CreateICmpUGE(call->getArgOperand(3), call->getArgOperand(4)));
      SmallVector<Value*> arguments(call->args());
      arguments.append(
          {file_constant(module, place->getFilename()), build.getInt32(place->getLine())});
      call_pointer(build, load_import(build, abi::bad_index_symbol), build.getVoidTy(), arguments);
    }
  }
  erase_calls(module, check_index);
}

void erase_watch_calls(llvm::Module& module) {
  for (const char* name : {"__jitrun_enter_loop", "__jitrun_leave_loop", "__jitrun_iteration"})
    erase_calls(module, name);
}

}  // namespace jitrun::codegen
