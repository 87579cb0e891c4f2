#include "targets/llvm/optimizer.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <map>
#include <mutex>

#include "frontend/isolation.h"
#include "runtime/support/text.h"
#include "targets/host/arch/compile.h"
#include "targets/llvm/errata.h"
#include "targets/llvm/long_code.h"

namespace jitrun::codegen {
namespace {

using llvm::OptimizationLevel;

llvm::PipelineTuningOptions tuning_for(int opt, bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = vectorize && opt >= 2;
  tuning.LoopInterleaving = tuning.LoopUnrolling = opt >= 2;
  return tuning;
}

std::unique_ptr<llvm::TargetMachine> make_machine(const Processor& processor, int opt) {
  const llvm::Triple triple(processor.triple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) frontend::abandon(error);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, processor.name, join(processor.features, ","), {}, llvm::Reloc::PIC_, std::nullopt,
      static_cast<llvm::CodeGenOptLevel>(opt)));
}

// A TargetMachine builds its tables on first use, and serves one thread at a time. So each goes
// back to a pool after its compile.
class PooledMachine {
 public:
  PooledMachine(const Processor& processor, int opt)
      : key_(fmt::format("{} {} {} {}", processor.triple, processor.name, join(processor.features),
                         opt)) {
    [[maybe_unused]] static const bool registered =
        (host::register_back_end(), tune_back_end_for_long_functions(), true);
    std::unique_lock lock(mutex_);
    auto idle = pool().extract(key_);
    lock.unlock();
    machine_ = idle ? std::move(idle.mapped()) : make_machine(processor, opt);
  }
  PooledMachine(const PooledMachine&) = delete;
  PooledMachine& operator=(const PooledMachine&) = delete;
  ~PooledMachine() {
    const std::scoped_lock lock(mutex_);
    pool().try_emplace(key_, std::move(machine_));
  }

  llvm::TargetMachine& operator*() const { return *machine_; }

 private:
  using Pool = std::map<std::string, std::unique_ptr<llvm::TargetMachine>>;
  static Pool& pool() {
    static Pool& all = *new Pool;
    return all;
  }

  static inline std::mutex mutex_;
  std::string key_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace

struct Optimizer::Parts {
  Parts(const Processor& processor, int opt, bool vectorize)
      : processor(processor),
        machine(processor, opt),
        level(std::array{OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
                         OptimizationLevel::O3}[opt]),
        builder(&*machine, tuning_for(opt, vectorize), std::nullopt, &callbacks) {
    callbacks.registerBeforeNonSkippedPassCallback(
        [](llvm::StringRef, const llvm::Any&) { frontend::check_limits(); });
    avoid_pass_errata(builder);
    skip_long_loops(builder);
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

  const Processor& processor;
  PooledMachine machine;
  OptimizationLevel level;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

Optimizer::Optimizer(const Processor& processor, int opt, bool vectorize)
    : parts_(std::make_unique<Parts>(processor, opt, vectorize)) {}

Optimizer::~Optimizer() = default;

const Processor& Optimizer::processor() const { return parts_->processor; }
llvm::TargetMachine& Optimizer::machine() { return *parts_->machine; }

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

}  // namespace jitrun::codegen
