// Tells the runtime which barrier a thread reaches, and which barriers it will never reach because
// it returns from their function.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/llvm/calls.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

bool is_barrier(const Instruction& instruction) {
  return codegen::callee_name(instruction) == primitive::barrier;
}

// The barriers within each function of the source, whether or not it has been inlined.
class BarriersWithin {
 public:
  void add(const Instruction& at, abi::BarrierRange barriers) {
    for (const DILocation* place = at.getDebugLoc(); place != nullptr;
         place = place->getInlinedAt())
      ranges_[place->getScope()->getSubprogram()].add(barriers);
  }
  abi::BarrierRange function_of(const Instruction& instruction) const {
    const DILocation* place = instruction.getDebugLoc();
    return place != nullptr ? ranges_.lookup(place->getScope()->getSubprogram())
                            : abi::BarrierRange{};
  }

 private:
  DenseMap<const DISubprogram*, abi::BarrierRange> ranges_;
};

}  // namespace

void watch_barriers(Module& module, LineTable& lines) {
  const codegen::FunctionSet waiting = codegen::functions_reaching(module, is_barrier);
  BarriersWithin within;
  unsigned id = 0;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr) continue;
      if (is_barrier(*call)) {
        IRBuilder<> build(&instruction);
        call_check(build, offsetof(abi::Checks, reach_barrier),
                   {build.getInt32(++id), build.getInt32(lines.number_of(*call))});
        within.add(*call, {id, id});
      } else if (waiting.contains(call->getCalledFunction())) {  // A recursive helper.
        within.add(*call, {0, -1U});
      }
    }
  }
  for (CallInst* mark : codegen::calls_of(module, "__jitrun_returns")) {
    if (const auto [first, last] = within.function_of(*mark); first <= last) {
      IRBuilder<> build(mark);
      call_check(build, offsetof(abi::Checks, give_up_barriers),
                 {build.getInt32(first), build.getInt32(last)});
    }
    mark->eraseFromParent();
  }
}

}  // namespace jitrun::cpu
