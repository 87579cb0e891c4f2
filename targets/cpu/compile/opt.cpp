// jitrun-opt: runs some of the CPU pipeline's passes on IR, as LLVM's opt does with its own.
#include <jitrun/error.hpp>

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/isolation.h"
#include "runtime/contract/compiler.h"
#include "runtime/support/text.h"
#include "targets/cpu/compile/pipeline.h"

namespace jitrun::cpu {
namespace {

constexpr const char* opt_usage = R"(usage: jitrun-opt PASS[,PASS]... FILE [OPTION]...
       jitrun-opt --list

Prints the IR of FILE, or with - of standard input, after those passes. The functions whose names
start with jitrun_thread are taken for the threads of __global__ kernels.

  --boundscheck --racecheck --debug --lineinfo --check-division --fastmath --no-fma
  --always-widen  use SIMD lanes even where scalar code seems faster
)";

void apply_flag(std::string_view flag, Settings& settings, Processor& processor) {
  const std::pair<std::string_view, bool*> switches[] = {
      {"--boundscheck", &settings.boundscheck},
      {"--racecheck", &settings.racecheck},
      {"--debug", &settings.debug},
      {"--lineinfo", &settings.lineinfo},
      {"--check-division", &settings.check_division},
      {"--always-widen", &processor.always_widens}};
  if (const auto* found = std::ranges::find(switches, flag, [](auto& row) { return row.first; });
      found != std::end(switches)) {
    *found->second = true;
  } else if (flag == "--fastmath") {
    settings.fastmath = {"afn", "arcp", "contract", "ninf", "nnan", "nsz", "reassoc"};
  } else if (flag == "--no-fma") {
    settings.fma = false;
  } else {
    raise<OptionError>("there is no option {}", flag);
  }
}

GridLowering lowering_for(const llvm::Module& module) {
  std::vector<GridLowering::Kernel> kernels;
  for (const llvm::Function& function : module) {
    const std::string name = function.getName().str();
    if (name.starts_with("jitrun_thread")) kernels.push_back({name, name});
  }
  return {std::move(kernels), {}};
}

void run_opt(std::span<const std::string_view> words) {
  Settings settings;
  Processor processor = host::own_processor();
  const bool lists = words.size() == 1 && words[0] == "--list";
  if (!lists && words.size() < 2) throw OptionError(opt_usage);
  for (const std::string_view flag : words.subspan(lists ? 1 : 2))
    apply_flag(flag, settings, processor);

  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = lists ? std::make_unique<llvm::Module>("", context)
                            : llvm::parseIRFile(words[1], problem, context);
  if (module == nullptr)
    raise<ArgumentError>("{}:{}: {}", words[1], problem.getLineNo(), problem.getMessage().str());
  codegen::Optimizer optimizer(processor, settings.opt, /*vectorize=*/true);
  module->setTargetTriple(optimizer.machine().getTargetTriple());
  module->setDataLayout(optimizer.machine().createDataLayout());
  Compilation compilation{.settings = settings, .entry = "entry", .grid = lowering_for(*module)};
  const codegen::Pipeline pipeline = make_pipeline(compilation, optimizer);
  if (lists) {
    for (const codegen::Pass& pass : pipeline) llvm::outs() << pass.name << '\n';
    return;
  }

  for (const std::string_view name : split(words[0], ',')) {
    std::string faults;
    llvm::raw_string_ostream out(faults);
    const auto pass = std::ranges::find(pipeline, name, &codegen::Pass::name);
    if (pass == pipeline.end()) raise<OptionError>("there is no pass '{}'. See --list", name);
    if (llvm::verifyModule(*module, &out)) raise<ArgumentError>("before {}: {}", name, faults);
    pass->run(*module);
    if (llvm::verifyModule(*module, &out)) raise<ArgumentError>("after {}: {}", name, faults);
  }
  for (const auto& [loop, sweep] : compilation.sweeps)
    llvm::outs() << fmt::format("; loop {}: {} lanes {}\n", loop, sweep.lanes, sweep.reason);
  for (const GridLowering::Kernel& kernel : compilation.grid.value().kernels())
    llvm::outs() << fmt::format("; {}: {} lanes {}\n", kernel.name, kernel.lanes,
                                kernel.why_one_lane);
  llvm::outs() << *module;
}

}  // namespace
}  // namespace jitrun::cpu

int jitrun_opt(int argc, char** argv) {
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  std::string error;
  try {
    jitrun::frontend::run_isolated({}, [&] { jitrun::cpu::run_opt(words); });
  } catch (const jitrun::Rejection& rejection) {
    error = rejection.diagnostics[0].message;
  } catch (const jitrun::Error& thrown) {
    error = thrown.what();
  }
  llvm::outs().flush();
  if (!error.empty()) llvm::errs() << "jitrun-opt: " << error << '\n';
  return error.empty() ? 0 : 1;
}
