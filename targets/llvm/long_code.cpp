#include "targets/llvm/long_code.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace jitrun::codegen {
namespace {

using namespace llvm;

// The vectoriser follows each value's operands again for each of its users, and compares each store
// with each access. At either limit, that takes it some tenths of a second.
constexpr std::size_t most_vectorized_instructions = 2500;
constexpr std::size_t most_compared_accesses = 100'000;

constexpr std::size_t longest_unfenced_block = 1000;
constexpr std::size_t instructions_between_fences = 200;

struct SkipLongLoopsPass : PassInfoMixin<SkipLongLoopsPass> {
  static PreservedAnalyses run(llvm::Function& function, FunctionAnalysisManager& analyses) {
    for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      if (loop->isInnermost() && hasVectorizeTransformation(loop) == TM_Unspecified &&
          is_too_long_to_vectorize(loop->getBlocks())) {
        addStringMetadataToLoop(loop, "llvm.loop.vectorize.enable", 0);
      }
    }
    return PreservedAnalyses::all();
  }
};

void add_fences(BasicBlock& block) {
  InlineAsm* fence = InlineAsm::get(FunctionType::get(Type::getVoidTy(block.getContext()), false),
                                    "", "", /*hasSideEffects=*/true);
  std::size_t count = 0;
  for (Instruction& instruction : make_range(block.getFirstInsertionPt(), block.end())) {
    if (++count < instructions_between_fences || !instruction.mayReadOrWriteMemory()) continue;
    IRBuilder<>(&instruction).CreateCall(fence)->setDoesNotThrow();
    count = 0;
  }
}

}  // namespace

bool is_too_long_to_vectorize(ArrayRef<BasicBlock*> blocks) {
  std::size_t size = 0;
  std::size_t loads = 0;
  std::size_t stores = 0;
  for (const BasicBlock* block : blocks) {
    size += block->size();
    loads += count_if(*block, IsaPred<LoadInst>);
    stores += count_if(*block, IsaPred<StoreInst>);
  }
  return size > most_vectorized_instructions || stores * (loads + stores) > most_compared_accesses;
}

void skip_long_loops(PassBuilder& builder) {
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel level) {
        if (level != OptimizationLevel::O0) passes.addPass(SkipLongLoopsPass());
      });
}

void fence_long_blocks(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (BasicBlock& block : function) {
      if (block.size() > longest_unfenced_block) add_fences(block);
    }
  }
}

// CodeGenPrepare starts a function afresh after many of its changes, unless the function has more
// blocks than this. LLVM's own limit is 10,000.
void tune_back_end_for_long_functions() {
  constexpr StringLiteral name = "cgpp-huge-func";
  if (cl::Option* option = cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, "300");
}

}  // namespace jitrun::codegen
