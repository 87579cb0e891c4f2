#include "targets/native/compile/optimizer.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>

#include "frontend/isolation.h"
#include "targets/native/compile/errata.h"

namespace jitrun::native {
namespace {

using llvm::OptimizationLevel;

llvm::PipelineTuningOptions tuning_for(int opt, bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = vectorize && opt >= 2;
  tuning.LoopInterleaving = tuning.LoopUnrolling = opt >= 2;
  return tuning;
}

}  // namespace

struct Optimizer::Parts {
  Parts(llvm::TargetMachine& machine, int opt, bool vectorize)
      : level(std::array{OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
                         OptimizationLevel::O3}[opt]),
        builder(&machine, tuning_for(opt, vectorize), std::nullopt, &callbacks) {
    callbacks.registerBeforeNonSkippedPassCallback(
        [](llvm::StringRef, const llvm::Any&) { frontend::check_limits(); });
    avoid_pass_errata(builder);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  // The caller may change any IR between two runs.
  void forget() {
    loops.clear();
    functions.clear();
    components.clear();
    modules.clear();
  }

  OptimizationLevel level;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

Optimizer::Optimizer(llvm::TargetMachine& machine, int opt, bool vectorize)
    : parts_(std::make_unique<Parts>(machine, opt, vectorize)) {}

Optimizer::~Optimizer() = default;

void Optimizer::simplify(llvm::Module& module) {
  const bool optimizes = parts_->level != OptimizationLevel::O0;
  // The prelude is many tiny functions. Left to the pipeline, each would be optimised on its own.
  llvm::ModulePassManager passes;
  passes.addPass(llvm::AlwaysInlinerPass(optimizes));
  if (optimizes) {
    passes.addPass(parts_->builder.buildModuleSimplificationPipeline(
        parts_->level, llvm::ThinOrFullLTOPhase::None));
  }
  passes.run(module, parts_->modules);
  parts_->forget();
}

void Optimizer::finish(llvm::Module& module) {
  parts_->forget();
  llvm::ModulePassManager passes = parts_->level == OptimizationLevel::O0
                                       ? parts_->builder.buildO0DefaultPipeline(parts_->level)
                                       : parts_->builder.buildModuleOptimizationPipeline(
                                             parts_->level, llvm::ThinOrFullLTOPhase::None);
  passes.run(module, parts_->modules);
  parts_->forget();
}

void Optimizer::run(llvm::Function& function, llvm::StringRef passes) {
  parts_->forget();
  llvm::FunctionPassManager manager;
  if (llvm::Error error = parts_->builder.parsePassPipeline(manager, passes)) {
    frontend::abandon(llvm::toString(std::move(error)));
  }
  manager.run(function, parts_->functions);
  parts_->forget();
}

llvm::FunctionAnalysisManager& Optimizer::analyses() { return parts_->functions; }

}  // namespace jitrun::native
