#include "targets/llvm/host_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "targets/llvm/linker.h"

namespace jitrun::codegen {

void call_host_through_variables(llvm::Module& module, std::vector<HostFunction>& functions) {
  using namespace llvm;
  std::erase_if(functions, [&](auto& host) { return module.getFunction(host.symbol) == nullptr; });
  for (HostFunction& host : functions) {
    llvm::Function& declared = *module.getFunction(host.symbol);
    llvm::Function* stub =
        llvm::Function::Create(declared.getFunctionType(), GlobalValue::InternalLinkage,
                               "jitrun.call." + host.symbol, module);
    stub->setAttributes(declared.getAttributes());
    declared.replaceAllUsesWith(stub);

    host.is_in_system = is_in_system_libraries(host.symbol);
    Constant* initial = host.is_in_system ? &declared : Constant::getNullValue(declared.getType());
    auto* address = new GlobalVariable(module, declared.getType(), false,
                                       GlobalValue::ExternalLinkage, initial, host.variable());
    address->setVisibility(GlobalValue::ProtectedVisibility);

    IRBuilder<> build(BasicBlock::Create(module.getContext(), "", stub));
    CallInst* call =
        build.CreateCall(stub->getFunctionType(), build.CreateLoad(declared.getType(), address),
                         to_vector_of<Value*>(make_pointer_range(stub->args())));
    call->setAttributes(declared.getAttributes().removeFnAttributes(module.getContext()));
    if (stub->isVarArg()) {  // Only so are its further arguments passed on.
      stub->addFnAttr("thunk");
      call->setTailCallKind(CallInst::TCK_MustTail);
    }
    call->getType()->isVoidTy() ? build.CreateRetVoid() : build.CreateRet(call);
  }
}

void let_host_print(llvm::Module& module, std::vector<HostFunction>& functions) {
  constexpr std::pair<const char*, const char*> mangled_types[] = {
      {"printf", "FiPKczE"}, {"puts", "FiPKcE"}, {"putchar", "FiiE"}};
  std::vector<HostFunction> printers;
  for (const auto& [name, type] : mangled_types) {
    const llvm::Function* declared = module.getFunction(name);
    if (declared == nullptr || !declared->isDeclaration() || declared->use_empty()) continue;
    const HostFunction printer{.name = name, .symbol = name, .type = type, .sizes = {0, 0}};
    if (module.getNamedGlobal(printer.variable()) == nullptr) printers.push_back(printer);
  }
  call_host_through_variables(module, printers);
  llvm::append_range(functions, printers);
}

}  // namespace jitrun::codegen
