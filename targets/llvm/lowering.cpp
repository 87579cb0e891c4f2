#include "targets/llvm/lowering.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "frontend/clang/session.h"
#include "runtime/contract/abi.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/services.h"

namespace jitrun::codegen {
namespace {

using namespace llvm;

void fail_if_zero(BinaryOperator& division) {
  const DILocation* place = division.getDebugLoc();
  if (place == nullptr || place->getFilename().starts_with(frontend::internal_folder)) return;
  IRBuilder<> build(&division);
  Value* divisor = division.getOperand(1);
  Value* is_zero = division.isIntDivRem()
                       ? build.CreateIsNull(divisor)
                       : build.CreateFCmpOEQ(divisor, ConstantFP::getZero(divisor->getType()));
  if (is_zero->getType()->isVectorTy()) is_zero = build.CreateOrReduce(is_zero);
  branch_to_failure(build, is_zero);
  call_service(build, offsetof(abi::Services, fail), build.getVoidTy(),
               {build.CreateGlobalString("division by zero"),
                build.CreateGlobalString(place->getFilename()), build.getInt32(place->getLine())});
}

void remove_traps(BinaryOperator& division) {
  const auto* constant = dyn_cast<ConstantInt>(division.getOperand(1));
  if (constant != nullptr && !constant->isZero() && !constant->isMinusOne()) return;
  IRBuilder<> build(&division);
  Type* type = division.getType();
  const Instruction::BinaryOps op = division.getOpcode();
  const bool is_signed = op == Instruction::SDiv || op == Instruction::SRem;
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);

  // For a divisor of 0 or -1, divide by 1 instead. The remainder is then 0, as wanted, and the
  // quotient is dividend * divisor: 0, or the wrapping negation.
  Value* special = build.CreateIsNull(divisor);
  if (is_signed)
    special = build.CreateOr(special, build.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)));
  Value* result = build.CreateBinOp(
      op, dividend, build.CreateSelect(special, ConstantInt::get(type, 1), divisor));
  if (op == Instruction::SDiv || op == Instruction::UDiv) {
    result = build.CreateSelect(special, build.CreateMul(dividend, divisor), result);
  }
  division.replaceAllUsesWith(result);
  division.eraseFromParent();
}

FastMathFlags flags_for(const Settings& settings) {
  const auto has = [&](const char* flag) { return is_contained(settings.fastmath, flag); };
  FastMathFlags flags;
  flags.setAllowContract(settings.fma);
  flags.setApproxFunc(has("afn"));
  flags.setAllowReciprocal(has("arcp"));
  flags.setNoInfs(has("ninf"));
  flags.setNoNaNs(has("nnan"));
  flags.setNoSignedZeros(has("nsz"));
  flags.setAllowReassoc(has("reassoc"));
  return flags;
}

// Moves the constructors of globals into one function, which the runtime calls. dlopen would run
// them before the services are set, and could not pass on an error.
void gather_initializers(llvm::Module& module) {
  GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return;
  LLVMContext& context = module.getContext();
  llvm::Function* gathered = llvm::Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(context), false), llvm::Function::ExternalLinkage, 0,
      abi::initializer_symbol, &module);
  IRBuilder<> build(BasicBlock::Create(context, "", gathered));
  for (const Use& item : list->getInitializer()->operands()) {
    build.CreateCall(cast<llvm::Function>(cast<Constant>(item)->getOperand(1)));
  }
  list->eraseFromParent();
  build.CreateRetVoid();
}

}  // namespace

void define_division(llvm::Module& module, bool fail_on_zero) {
  SmallVector<BinaryOperator*> divisions;
  for (llvm::Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv) {
        divisions.push_back(cast<BinaryOperator>(&instruction));
      }
    }
  }
  for (BinaryOperator* division : divisions) {
    if (fail_on_zero) fail_if_zero(*division);
    if (division->isIntDivRem()) remove_traps(*division);
  }
}

void define_bools(llvm::Module& module) {
  const ConstantRange zero_or_one(APInt(8, 0), APInt(8, 2));
  for (llvm::Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      const MDNode* range = load != nullptr ? load->getMetadata(LLVMContext::MD_range) : nullptr;
      if (range == nullptr || !load->getType()->isIntegerTy(8) ||
          getConstantRangeFromMetadata(*range) != zero_or_one) {
        continue;
      }
      const auto* local = dyn_cast<AllocaInst>(load->getPointerOperand());
      if (local != nullptr && local->getAllocatedType() == load->getType()) continue;
      // Drop the range, and the type tag too: GVN may merge this load with one of the same byte as
      // another type, and keep the wrong tag (llvm-project #196787).
      for (const unsigned promise : {LLVMContext::MD_range, LLVMContext::MD_tbaa})
        load->setMetadata(promise, nullptr);
      const SmallVector<Use*> uses(make_pointer_range(load->uses()));
      IRBuilder<> build(load->getNextNode());
      Value* truth = build.CreateZExt(build.CreateIsNotNull(load), load->getType());
      for (Use* use : uses) use->set(truth);
    }
  }
}

void relax_floating_point(llvm::Module& module, const Settings& settings) {
  const FastMathFlags flags = flags_for(settings);
  for (llvm::Function& function : module) {
    if (is_exact(function)) continue;
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      const bool computes = isa<BinaryOperator, UnaryOperator, FCmpInst>(instruction) ||
                            (callee != nullptr && callee->isDeclaration());
      if (computes && isa<FPMathOperator>(instruction)) instruction.setFastMathFlags(flags);
    }
  }
}

void forget_types_of_accesses(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
      instruction.setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
    }
  }
}

void export_entry_points(llvm::Module& module) {
  gather_initializers(module);
  for (GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclaration() || symbol.getName().starts_with("llvm.")) continue;
    const bool exported =
        symbol.hasProtectedVisibility() ||
        is_contained({abi::entry_symbol, abi::initializer_symbol, abi::services_symbol},
                     symbol.getName());
    symbol.setVisibility(exported ? GlobalValue::ProtectedVisibility
                                  : GlobalValue::DefaultVisibility);
    symbol.setLinkage(exported ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    if (auto* object = dyn_cast<GlobalObject>(&symbol)) object->setComdat(nullptr);
  }
}

std::optional<std::string> find_oversized_globals(const llvm::Module& module) {
  std::uint64_t all = 0, stored = 0;
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    const std::uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    all = SaturatingAdd(all, bytes);
    if (variable.isConstant() || !variable.getInitializer()->isNullValue())
      stored = SaturatingAdd(stored, bytes);
    if (all <= limits::global_bytes && stored <= limits::initialized_global_bytes) continue;
    const bool is_data = stored > limits::initialized_global_bytes;
    return fmt::format(
        "with '{}', {}global variables take {} bytes, but the limit is {}. Pass a large array as "
        "an "
        "argument",
        demangle(variable.getName()), is_data ? "initialised " : "", is_data ? stored : all,
        is_data ? limits::initialized_global_bytes : limits::global_bytes);
  }
  return std::nullopt;
}

std::optional<std::string> find_oversized_frame(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    std::uint64_t bytes = 0;
    for (const Instruction& instruction : instructions(function)) {
      const auto* local = dyn_cast<AllocaInst>(&instruction);
      if (local == nullptr) continue;
      bytes = SaturatingAdd<std::uint64_t>(
          bytes, local->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero()));
    }
    if (bytes > limits::stack_frame_bytes) {
      return fmt::format(
          "local variables take {} bytes of stack, but the limit is {}. Pass a large array as an "
          "argument",
          bytes, limits::stack_frame_bytes);
    }
  }
  return std::nullopt;
}

}  // namespace jitrun::codegen
