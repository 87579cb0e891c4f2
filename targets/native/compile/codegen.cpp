#include "targets/native/compile/codegen.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <mutex>

#include "frontend/clang/host_cpu.h"
#include "frontend/isolation.h"
#include "runtime/support/text.h"
#include "targets/native/compile/debug_info.h"
#include "targets/native/compile/index_checks.h"
#include "targets/native/compile/linker.h"
#include "targets/native/compile/lowering.h"

namespace jitrun::native {
namespace {

// Without a handler of ours, LLVM prints, and exits on an error.
struct ErrorKeeper final : llvm::DiagnosticHandler {
  explicit ErrorKeeper(std::string& error) : error(error) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() == llvm::DS_Error && error.empty()) {
      llvm::raw_string_ostream out(error);
      llvm::DiagnosticPrinterRawOStream printer(out);
      info.print(printer);
    }
    return true;
  }

  std::string& error;
};

std::unique_ptr<llvm::TargetMachine> make_machine(int opt) {
  static const llvm::Target* const target = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    std::string ignored;
    return llvm::TargetRegistry::lookupTarget(llvm::Triple(frontend::HostCpu::triple), ignored);
  }();
  const frontend::HostCpu& cpu = frontend::host_cpu();
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      llvm::Triple(frontend::HostCpu::triple), cpu.name, join(cpu.features, ","), {},
      llvm::Reloc::PIC_, std::nullopt, static_cast<llvm::CodeGenOptLevel>(opt)));
}

// A machine builds its tables on first use, and serves one thread at a time.
class MachineLoan {
 public:
  explicit MachineLoan(int opt) : opt_(opt) {
    const std::scoped_lock lock(mutex_);
    auto spare = spares().extract(opt);
    machine_ = spare ? std::move(spare.mapped()) : make_machine(opt);
  }
  MachineLoan(const MachineLoan&) = delete;
  MachineLoan& operator=(const MachineLoan&) = delete;
  ~MachineLoan() {
    const std::scoped_lock lock(mutex_);
    spares().try_emplace(opt_, std::move(machine_));
  }

  llvm::TargetMachine& operator*() const { return *machine_; }

 private:
  using Spares = std::map<int, std::unique_ptr<llvm::TargetMachine>>;
  static Spares& spares() {
    static Spares& all = *new Spares;
    return all;
  }

  static inline std::mutex mutex_;
  int opt_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

void optimize(llvm::Module& module, llvm::TargetMachine& machine, int opt, bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = vectorize && opt >= 2;
  tuning.LoopInterleaving = tuning.LoopUnrolling = opt >= 2;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerBeforeNonSkippedPassCallback(
      [](llvm::StringRef, const llvm::Any&) { frontend::check_limits(); });

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  using Level = llvm::OptimizationLevel;
  const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
  // The prelude is many tiny functions. Left to the pipeline, each would be optimised on its own.
  llvm::ModulePassManager passes;
  passes.addPass(llvm::AlwaysInlinerPass(opt != 0));
  passes.addPass(builder.buildPerModuleDefaultPipeline(levels[opt]));
  passes.run(module, modules);
}

std::string emit_object(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return object.str().str();
}

}  // namespace

std::string compile_shared_object(const Request& request, const frontend::Dialect& dialect,
                                  const frontend::Program& program, const Pipeline& pipeline) {
  const Settings& settings = request.settings;
  const MachineLoan machine(settings.opt);
  std::string error;
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const auto module =
      frontend::generate_ir({request, dialect, program.preamble, program.text, program.appendix},
                            context, settings.check_division);
  context.setDiagnosticHandler(std::make_unique<ErrorKeeper>(error));

  lower_index_checks(*module, settings);
  if (pipeline.before_optimizing) pipeline.before_optimizing(*module);
  erase_watch_calls(*module);
  define_division(*module, settings.check_division);
  finish_debug_info(*module, settings, program.entry.name);
  relax_floating_point(*module, settings);
  if (program.arguments_overlap) forget_types_of_accesses(*module);
  export_entry_points(*module);
  optimize(*module, *machine, settings.opt, pipeline.vectorize);
  if (pipeline.after_optimizing) pipeline.after_optimizing(*module);

  error = find_oversized_frame(*module).value_or(error);
  const std::string object = error.empty() ? emit_object(*module, *machine) : "";
  std::string shared_object = error.empty() ? link(object, error) : "";
  if (!error.empty()) reject(request, error);
  return shared_object;
}

}  // namespace jitrun::native
