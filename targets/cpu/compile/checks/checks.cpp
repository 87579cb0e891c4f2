#include "targets/cpu/compile/checks/checks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/shared_memory.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/debug_info.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {

using namespace llvm;

SmallVector<MemoryAccess, 2> accesses_of(Instruction& instruction) {
  const auto size_of = [&](Type* type) {
    return ConstantInt::get(Type::getInt64Ty(type->getContext()),
                            instruction.getDataLayout().getTypeStoreSize(type));
  };
  if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
    const bool reads = isa<LoadInst>(instruction);
    return {{&instruction, pointer, size_of(getLoadStoreType(&instruction)), reads, !reads}};
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return {{&instruction, instruction.getOperand(0), size_of(instruction.getOperand(1)->getType()),
             true, true}};
  }
  SmallVector<MemoryAccess, 2> accesses;
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({copy, copy->getRawSource(), copy->getLength(), true, false});
  if (auto* fill = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({fill, fill->getRawDest(), fill->getLength(), false, true});
  return accesses;
}

std::vector<MemoryAccess> users_accesses(llvm::Function& function) {
  std::vector<MemoryAccess> accesses;
  for (Instruction& instruction : instructions(function)) {
    // The checks' own loads are invariant.
    if (codegen::users_line(instruction) != nullptr &&
        !instruction.hasMetadata(LLVMContext::MD_invariant_load)) {
      append_range(accesses, accesses_of(instruction));
    }
  }
  return accesses;
}

CallInst* call_check(IRBuilder<>& build, std::size_t offset, ArrayRef<Value*> arguments,
                     Type* result) {
  Value* table = codegen::load_import(build, abi::checks_symbol);
  return codegen::call_pointer(build, codegen::load_member(build, build.getPtrTy(), table, offset),
                               result != nullptr ? result : build.getVoidTy(), arguments);
}

unsigned LineTable::number_of(const Instruction& instruction) {
  const DILocation* place = codegen::users_line(instruction);
  if (place == nullptr || lines_.size() > abi::line_bits) return 0;
  const auto [known, is_new] =
      numbers_.try_emplace({place->getFilename(), place->getLine()}, lines_.size());
  if (is_new) lines_.push_back(known->first);
  return known->second;
}

Constant* LineTable::finish(llvm::Module& module) const {
  IRBuilder<> build(module.getContext());
  SmallVector<Constant*> rows;
  for (const auto& [file, line] : lines_)
    rows.push_back(
        ConstantStruct::getAnon({codegen::file_constant(module, file), build.getInt32(line)}));
  return codegen::array_constant(module, rows);
}

Constant* named_array(llvm::Module& module, StringRef name, Type* type) {
  const std::uint64_t size = element_size(module.getDataLayout(), type);
  return ConstantStruct::getAnon({codegen::text_constant(module, name),
                                  ConstantInt::get(Type::getInt64Ty(module.getContext()), size)});
}

namespace {

bool holds_pointer(const Type* type) {
  return type->isPointerTy() || any_of(type->subtypes(), holds_pointer);
}

// Inlines helpers that access memory or return pointers. Each access then has a line of the user's,
// and most pointers can be traced to their arrays.
void inline_helpers(llvm::Module& module) {
  codegen::inline_callers_of(module, [](const Instruction& instruction) {
    if (const auto* exit = dyn_cast<ReturnInst>(&instruction))
      return holds_pointer(exit->getFunction()->getReturnType());
    return any_of(accesses_of(const_cast<Instruction&>(instruction)),
                  [](const MemoryAccess& access) { return !isa<AllocaInst>(access.pointer); });
  });
}

void watch_loops(llvm::Module& module) {
  for (CallInst* call : codegen::calls_of(module, "__jitrun_enter_loop")) {
    IRBuilder<> build(call);
    call_check(build, offsetof(abi::Checks, enter_loop),
               {build.CreateZExt(call->getArgOperand(0), build.getInt32Ty())});
  }
  for (CallInst* call : codegen::calls_of(module, "__jitrun_leave_loop")) {
    IRBuilder<> build(call);
    call_check(build, offsetof(abi::Checks, leave_loop), {});
  }
  for (CallInst* call : codegen::calls_of(module, "__jitrun_iteration")) {
    IRBuilder<> build(&call->getFunction()->getEntryBlock().front());
    Value* index = build.CreateAlloca(build.getInt64Ty(), build.getInt32(call->arg_size()));
    build.SetInsertPoint(call);
    for (auto [axis, value] : enumerate(call->args()))
      build.CreateStore(value, build.CreateConstGEP1_64(build.getInt64Ty(), index, axis));
    call_check(build, offsetof(abi::Checks, iteration), {index, build.getInt32(call->arg_size())});
  }
}

// An abi::GlobalArray for each of the user's globals. Those that the compiler made have a dot in
// their names.
SmallVector<Constant*> list_globals(llvm::Module& module) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() && !variable.isThreadLocal() && !variable.getName().contains('.'))
      variables.push_back(&variable);
  }
  SmallVector<Constant*> rows;
  for (GlobalVariable* variable : variables) {
    Type* type = variable->getValueType();
    rows.push_back(
        ConstantStruct::getAnon({named_array(module, plain_name(*variable), type), variable,
                                 ConstantInt::get(Type::getInt64Ty(module.getContext()),
                                                  module.getDataLayout().getTypeAllocSize(type))}));
  }
  return rows;
}

}  // namespace

void add_checks(llvm::Module& module, const Settings& settings) {
  const SmallVector<Constant*> globals = list_globals(module);
  inline_helpers(module);
  LineTable lines;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    codegen::promote_locals(function, false);
    if (settings.boundscheck) check_subscripts(function, lines);
    const CopyLocations copies =
        settings.racecheck ? watch_copies(function, lines) : CopyLocations();
    codegen::promote_locals(function, true);
    if (settings.boundscheck) check_addresses(function, lines);
    if (settings.racecheck) watch_accesses(function, copies, lines);
  }
  if (settings.racecheck) watch_barriers(module, lines);
  watch_loops(module);

  Constant* code = ConstantStruct::getAnon(
      {lines.finish(module), codegen::array_constant(module, globals),
       ConstantInt::get(Type::getInt64Ty(module.getContext()), globals.size())});
  codegen::export_as(*codegen::data_constant(module, code), abi::checked_code_symbol);
}

}  // namespace jitrun::cpu
