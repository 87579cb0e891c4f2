#include "targets/cpu/compile/grid/shared_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "targets/cpu/compile/grid/primitives.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using Variables = SetVector<GlobalVariable*>;

bool is_address_call(const Value& value) {
  const auto* call = dyn_cast<IntrinsicInst>(&value);
  return call != nullptr && call->getIntrinsicID() == Intrinsic::threadlocal_address;
}

void add_variables_of(Function& function, Variables& variables) {
  for (Instruction& instruction : instructions(function)) {
    for (Value* operand : instruction.operands()) {
      auto* variable = dyn_cast<GlobalVariable>(operand);
      if (variable != nullptr && variable->isThreadLocal()) variables.insert(variable);
    }
  }
}

// Each array starts a cache line, and all the `extern` ones start together, at the end.
SharedLayout lay_out(const Variables& variables) {
  const Align line(64);
  SharedLayout layout;
  Align dynamic_alignment = line;
  for (const GlobalVariable* variable : variables) {
    const Align wanted = variable->getAlign().valueOrOne();
    const std::uint64_t element = element_size(variable->getDataLayout(), variable->getValueType());
    if (variable->isDeclaration()) {
      dynamic_alignment = std::max(dynamic_alignment, wanted);
      layout.variables.push_back({plain_name(*variable), 0, 0, element});
      continue;
    }
    const std::uint64_t size = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
    const std::uint64_t offset = alignTo(layout.bytes, std::max(wanted, line));
    layout.variables.push_back({plain_name(*variable), offset, size, element});
    layout.bytes = offset + size;
  }
  layout.bytes = alignTo(layout.bytes, dynamic_alignment);
  for (auto [variable, place] : zip(variables, layout.variables)) {
    if (variable->isDeclaration()) place.offset = layout.bytes;
  }
  return layout;
}

void replace_variables(Function& function, const Variables& variables, const SharedLayout& layout) {
  IRBuilder<> build(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* memory = call_primitive(build, primitive::shared, build.getPtrTy());
  for (auto [variable, place] : zip(variables, layout.variables)) {
    Value* address = build.CreateInBoundsPtrAdd(memory, build.getInt64(place.offset));
    variable->replaceUsesWithIf(address, [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &function;
    });
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!is_address_call(instruction)) continue;
    instruction.replaceAllUsesWith(instruction.getOperand(0));
    instruction.eraseFromParent();
  }
}

}  // namespace

void skip_shared_constructors(Module& module) {
  // At namespace scope, Clang constructs a thread_local by calling _ZTH..., if that is not null.
  for (GlobalValue& symbol : module.global_values()) {
    if (!symbol.getName().starts_with("_ZTH")) continue;
    for (User* user : make_early_inc_range(symbol.users())) {
      if (auto* call = dyn_cast<CallInst>(user)) call->eraseFromParent();
    }
    symbol.replaceAllUsesWith(Constant::getNullValue(symbol.getType()));
  }
  // In a function, it tests a guard variable, _ZGV.... We make that say "already constructed".
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isThreadLocal()) continue;
    if (!variable.getName().starts_with("_ZGV")) {
      variables.push_back(&variable);
      continue;
    }
    for (User* user : make_early_inc_range(variable.users())) {
      if (!is_address_call(*user)) continue;
      user->replaceAllUsesWith(&variable);
      cast<Instruction>(user)->eraseFromParent();
    }
    variable.setThreadLocal(false);
    variable.setInitializer(ConstantInt::get(variable.getValueType(), 1));
    variable.setConstant(true);
  }
  convertUsersOfConstantsToInstructions(variables);
}

const GlobalVariable* shared_variable(const Value& value) {
  const Value* named = is_address_call(value) ? cast<CallInst>(value).getArgOperand(0) : &value;
  const auto* variable = dyn_cast<GlobalVariable>(named);
  return variable != nullptr && variable->isThreadLocal() ? variable : nullptr;
}

bool uses_shared_variable(const Instruction& instruction) {
  return any_of(instruction.operand_values(),
                [](const Value* operand) { return shared_variable(*operand) != nullptr; });
}

std::string plain_name(const GlobalVariable& variable) {
  const std::string full = demangle(variable.getName());
  return full.substr(full.find_last_of(":.") + 1);
}

std::uint64_t element_size(const DataLayout& layout, Type* type) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  return std::max<std::uint64_t>(layout.getTypeAllocSize(type), 1);
}

std::vector<SharedLayout> place_shared_variables(Module& module, ArrayRef<Function*> threads) {
  // A helper that is not inlined serves every kernel, so then all have one layout.
  Variables common;
  SmallVector<Function*> helpers;
  for (Function& function : module) {
    if (!is_contained(threads, &function) && any_of(instructions(function), uses_shared_variable))
      helpers.push_back(&function);
  }
  if (!helpers.empty()) {
    for (Function& function : module) add_variables_of(function, common);
    for (Function* helper : helpers) replace_variables(*helper, common, lay_out(common));
  }
  std::vector<SharedLayout> layouts;
  for (Function* thread : threads) {
    Variables variables = common;
    add_variables_of(*thread, variables);
    layouts.push_back(lay_out(variables));
    if (!variables.empty()) replace_variables(*thread, variables, layouts.back());
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.isThreadLocal() && variable.use_empty()) variable.eraseFromParent();
  }
  return layouts;
}

}  // namespace jitrun::cpu
