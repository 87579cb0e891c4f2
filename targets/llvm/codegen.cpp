#include "targets/llvm/codegen.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "targets/llvm/host_calls.h"
#include "targets/llvm/linker.h"
#include "targets/llvm/lowering.h"

namespace jitrun::codegen {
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

}  // namespace

CodeGenerator::CodeGenerator(const Request& request, const frontend::Dialect& dialect,
                             const frontend::Program& program, bool vectorize)
    : request_(request),
      label_(program.entry.name.empty() ? "kernels" : program.entry.name),
      optimizer_(request.machine.processor, request.settings.opt, vectorize) {
  context_.setDiscardValueNames(true);
  module_ =
      frontend::generate_ir({request, dialect, program.preamble, program.text, program.appendix},
                            context_, request.settings.check_division);
  context_.setDiagnosticHandler(std::make_unique<Listener>(error_, nullptr));
  host_functions = program.host_functions;
  call_host_through_variables(*module_, host_functions);
  if (const auto fault = find_oversized_globals(*module_)) reject(request, *fault);
}

CodeGenerator::~CodeGenerator() = default;

void CodeGenerator::run(std::span<const Pass> pipeline) {
  run_pipeline(pipeline, *module_, label_);
  if (const auto fault = find_oversized_frame(*module_)) reject(request_, *fault);
  check();
}

std::vector<VectorizerNote> CodeGenerator::run_with_notes(std::span<const Pass> pipeline) {
  std::vector<VectorizerNote> notes;
  context_.setDiagnosticHandler(std::make_unique<Listener>(error_, &notes));
  run(pipeline);
  context_.setDiagnosticHandler(std::make_unique<Listener>(error_, nullptr));
  return notes;
}

std::string CodeGenerator::shared_object() {
  let_host_print(*module_, host_functions);
  std::string linked = link(emit(false), error_);
  check();
  return linked;
}

std::string CodeGenerator::listing(Listing listing) {
  if (listing == Listing::assembly) return emit(true);
  std::string text;
  llvm::raw_string_ostream(text) << *module_;
  return text;
}

std::string CodeGenerator::emit(bool as_text) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  {
    llvm::legacy::PassManager passes;  // Its destructor flushes the text.
    optimizer_.machine().addPassesToEmitFile(
        passes, out, nullptr,
        as_text ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile);
    passes.run(*module_);
  }
  check();
  return bytes.str().str();
}

void CodeGenerator::check() const {
  if (!error_.empty()) reject(request_, error_);
}

}  // namespace jitrun::codegen
