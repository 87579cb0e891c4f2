#include "targets/llvm/running_sums.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace jitrun::codegen {
namespace {

using namespace llvm;

// With more sums than this in one loop, their latencies overlap, and fusing does no harm.
constexpr int most_running_sums = 3;

// The chain of additions from the phi `running` to its next value. Empty if the phi or a partial
// sum has any other use.
SmallVector<Instruction*> additions_to(PHINode& running) {
  SmallVector<Instruction*> additions;
  if (!running.getType()->isFloatingPointTy()) return {};
  for (Instruction* last = &running; last->hasOneUse();) {
    last = cast<Instruction>(last->user_back());
    if (last->getOpcode() != Instruction::FAdd && last->getOpcode() != Instruction::FSub) break;
    additions.push_back(last);
    if (is_contained(running.incoming_values(), last)) return additions;
  }
  return {};
}

}  // namespace

void unfuse_running_sums(Module& module) {
  for (Function& function : module) {
    for (BasicBlock& block : function) {
      SmallVector<SmallVector<Instruction*>> sums;
      for (PHINode& running : block.phis()) {
        if (auto additions = additions_to(running); !additions.empty())
          sums.push_back(std::move(additions));
      }
      if (sums.size() > most_running_sums) continue;
      for (const auto& additions : sums) {
        for (Instruction* addition : additions) addition->setHasAllowContract(false);
      }
    }
  }
}

}  // namespace jitrun::codegen
