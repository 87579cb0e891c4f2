#include "targets/native/compile/codegen.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mutex>

#include "frontend/clang/host_cpu.h"
#include "runtime/support/text.h"
#include "targets/native/compile/debug_info.h"
#include "targets/native/compile/errata.h"
#include "targets/native/compile/index_checks.h"
#include "targets/native/compile/linker.h"
#include "targets/native/compile/lowering.h"
#include "targets/native/compile/optimizer.h"
#include "targets/native/compile/running_sums.h"
#include "targets/native/compile/unwinding.h"

namespace jitrun::native {
namespace {

constexpr llvm::StringLiteral vectorizer = "loop-vectorize";

VectorizerNote note_from(const llvm::DiagnosticInfoOptimizationBase& remark) {
  const llvm::DiagnosticLocation place = remark.getLocation();
  VectorizerNote note{remark.getFunction().getName().str(),
                      place.isValid() ? place.getRelativePath().str() : "",
                      static_cast<int>(place.getLine()), 1, remark.getMsg()};
  for (const auto& argument : remark.getArgs()) {
    if (argument.Key == "VectorizationFactor") note.lanes = std::stoi(argument.Val);
  }
  return note;
}

// Without a handler of ours, LLVM prints, and exits on an error.
struct Listener final : llvm::DiagnosticHandler {
  Listener(std::string& error, std::vector<VectorizerNote>* notes) : error(error), notes(notes) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() == llvm::DS_Error && error.empty()) {
      llvm::raw_string_ostream out(error);
      llvm::DiagnosticPrinterRawOStream printer(out);
      info.print(printer);
    }
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info);
    if (remark != nullptr && wants(remark->getPassName())) notes->push_back(note_from(*remark));
    return true;
  }

  bool wants(llvm::StringRef pass) const { return notes != nullptr && pass == vectorizer; }
  bool isAnyRemarkEnabled() const override { return notes != nullptr; }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override { return wants(pass); }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override { return wants(pass); }

  std::string& error;
  std::vector<VectorizerNote>* notes;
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

std::string emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  {
    llvm::legacy::PassManager passes;  // Text is flushed when it goes.
    machine.addPassesToEmitFile(passes, out, nullptr, type);
    passes.run(module);
  }
  return bytes.str().str();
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
  context.setDiagnosticHandler(std::make_unique<Listener>(error, pipeline.notes));

  if (const auto fault = find_oversized_globals(*module)) reject(request, *fault);
  prepare_unwinding(*module);
  lower_index_checks(*module, settings);
  if (pipeline.before_optimizing) pipeline.before_optimizing(*module);
  erase_watch_calls(*module);
  define_division(*module, settings.check_division);
  finish_unwinding(*module);
  define_bools(*module);
  finish_debug_info(*module, settings, program.entry.name);
  relax_floating_point(*module, settings);
  if (program.arguments_overlap) forget_types_of_accesses(*module);
  export_entry_points(*module);
  avoid_simplifier_errata(*module);

  Optimizer optimizer(*machine, settings.opt, pipeline.vectorize);
  optimizer.simplify(*module);
  if (pipeline.before_vectorizing) pipeline.before_vectorizing(*module, optimizer);
  avoid_vectorizer_errata(*module);
  optimizer.finish(*module);
  unfuse_running_sums(*module);
  avoid_back_end_errata(*module);
  if (pipeline.after_optimizing) pipeline.after_optimizing(*module);

  error = find_oversized_frame(*module).value_or(error);
  if (Inspection* inspection = pipeline.inspection; inspection != nullptr && error.empty()) {
    if (inspection->listing == Listing::ir) llvm::raw_string_ostream(inspection->text) << *module;
    if (inspection->listing == Listing::assembly)
      inspection->text = emit(*module, *machine, llvm::CodeGenFileType::AssemblyFile);
    return {};
  }
  const std::string object =
      error.empty() ? emit(*module, *machine, llvm::CodeGenFileType::ObjectFile) : "";
  std::string shared_object = error.empty() ? link(object, error) : "";
  if (!error.empty()) reject(request, error);
  return shared_object;
}

}  // namespace jitrun::native
