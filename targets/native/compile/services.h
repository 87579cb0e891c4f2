// Calls from generated IR to the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "runtime/abi.h"

namespace jitrun::native {

/// Calls the member of abi::Services at byte `offset`.
inline llvm::Value* call_service(llvm::IRBuilder<>& build, std::size_t offset, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Module& module = *build.GetInsertBlock()->getModule();
  llvm::Value* table =
      build.CreateLoad(build.getPtrTy(), module.getNamedGlobal(abi::services_symbol));
  llvm::Value* service =
      build.CreateLoad(build.getPtrTy(), build.CreatePtrAdd(table, build.getInt64(offset)));
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  return build.CreateCall(llvm::FunctionType::get(result, types, false), service, arguments);
}

}  // namespace jitrun::native
