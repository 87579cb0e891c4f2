#include "targets/llvm/services.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace jitrun::codegen {

using namespace llvm;

CallInst* call_pointer(IRBuilder<>& build, Value* function, Type* result,
                       ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  return build.CreateCall(FunctionType::get(result, types, false), function, arguments);
}

Value* load_member(IRBuilder<>& build, Type* type, Value* object, std::size_t offset) {
  LoadInst* load = build.CreateLoad(type, build.CreatePtrAdd(object, build.getInt64(offset)));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(build.getContext(), {}));
  return load;
}

Value* load_import(IRBuilder<>& build, StringRef symbol) {
  Module& module = *build.GetInsertBlock()->getModule();
  GlobalVariable* variable = module.getNamedGlobal(symbol);
  if (variable == nullptr) {
    variable = data_constant(module, ConstantPointerNull::get(build.getPtrTy()));
    variable->setConstant(false);
    export_as(*variable, symbol);
  }
  return load_member(build, build.getPtrTy(), variable, 0);
}

Value* call_service(IRBuilder<>& build, std::size_t offset, Type* result,
                    ArrayRef<Value*> arguments) {
  Value* table = load_import(build, abi::services_symbol);
  return call_pointer(build, load_member(build, build.getPtrTy(), table, offset), result,
                      arguments);
}

void branch_to_failure(IRBuilder<>& build, Value* failed) {
  MDNode* seldom = MDBuilder(build.getContext()).createUnlikelyBranchWeights();
  build.SetInsertPoint(SplitBlockAndInsertIfThen(failed, build.GetInsertPoint(), true, seldom));
}

Constant* text_constant(Module& module, StringRef text) {
  const std::string name = "text." + utohexstr(xxh3_64bits(text));
  if (GlobalVariable* known = module.getNamedGlobal(name)) return known;
  GlobalVariable* added =
      data_constant(module, ConstantDataArray::getString(module.getContext(), text));
  added->setName(name);
  return added;
}

GlobalVariable* data_constant(Module& module, Constant* value) {
  return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value,
                            "jitrun.data");
}

GlobalVariable* array_constant(Module& module, ArrayRef<Constant*> items) {
  Type* element = items.empty() ? Type::getInt8Ty(module.getContext()) : items[0]->getType();
  return data_constant(module, ConstantArray::get(ArrayType::get(element, items.size()), items));
}

void export_as(GlobalValue& symbol, StringRef name) {
  symbol.setName(name);
  symbol.setLinkage(GlobalValue::ExternalLinkage);
  symbol.setVisibility(GlobalValue::ProtectedVisibility);
}

}  // namespace jitrun::codegen
