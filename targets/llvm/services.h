// Calls from generated IR to the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "runtime/contract/abi.h"

namespace jitrun::codegen {

using llvm::Function;  // Not the public API's.
using llvm::Module;

/// Calls through a pointer, with the types that the arguments have.
llvm::CallInst* call_pointer(llvm::IRBuilder<>& build, llvm::Value* function, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);
/// Loads the member at byte `offset` of a struct that does not change while the code runs.
llvm::Value* load_member(llvm::IRBuilder<>& build, llvm::Type* type, llvm::Value* object,
                         std::size_t offset);
/// Loads a pointer that the module exports, for the loader to set.
llvm::Value* load_import(llvm::IRBuilder<>& build, llvm::StringRef symbol);

/// Calls the member of abi::Services at byte `offset`.
llvm::Value* call_service(llvm::IRBuilder<>& build, std::size_t offset, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

/// Moves `build` into a new block that is run if `failed`. What is put there must not return.
void branch_to_failure(llvm::IRBuilder<>& build, llvm::Value* failed);

/// A C string. Each text has one copy in the module.
llvm::Constant* text_constant(llvm::Module& module, llvm::StringRef text);
/// A new private global that holds `value`.
llvm::GlobalVariable* data_constant(llvm::Module& module, llvm::Constant* value);
/// The same for an array of `items`, which have one type.
llvm::GlobalVariable* array_constant(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> items);
/// Gives `symbol` a name by which the loader can find it.
void export_as(llvm::GlobalValue& symbol, llvm::StringRef name);

}  // namespace jitrun::codegen
