#include "targets/cpu/compile/grid/primitives.h"

#include <llvm/IR/InstIterator.h>

#include "targets/cpu/grid_abi.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using codegen::callee_name;

SmallVector<CallInst*> calls_in(Function& function, codegen::InstructionTest wanted) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (wanted(instruction)) calls.push_back(cast<CallInst>(&instruction));
  }
  return calls;
}

Value* read_index(IRBuilder<>& build, const ThreadIndex& place, unsigned which) {
  if (which < 3) return place.index[which];
  if (which == lane_index) {
    if (place.lane != nullptr) return place.lane;
    constexpr unsigned block_size_index = 6;
    Value* rank = place.index[2];
    for (const unsigned axis : {1, 0}) {
      Value* size = read_index(build, place, block_size_index + axis);
      rank = build.CreateAdd(build.CreateMul(rank, size), place.index[axis]);
    }
    return build.CreateAnd(rank, abi::warp_size - 1);
  }
  return codegen::load_member(build, build.getInt32Ty(), place.block,
                              offsetof(abi::Block, index) + ((which - 3) * sizeof(unsigned)));
}

Value* read_index(IRBuilder<>& build, const ThreadIndex& place, Value* which) {
  if (const auto* known = dyn_cast<ConstantInt>(which))
    return read_index(build, place, known->getZExtValue());
  Value* result = build.getInt32(0);
  for (unsigned k = 0; k <= lane_index; ++k) {
    result = build.CreateSelect(build.CreateICmpEQ(which, build.getInt32(k)),
                                read_index(build, place, k), result);
  }
  return result;
}

Value* lower(CallInst& call, const ThreadIndex& place) {
  IRBuilder<> build(&call);
  const StringRef name = callee_name(call);
  if (name == primitive::begin_thread) return nullptr;
  if (name == primitive::index) return read_index(build, place, call.getArgOperand(0));
  if (name == primitive::shared) {
    auto* memory = cast<LoadInst>(
        codegen::load_member(build, build.getPtrTy(), place.block, offsetof(abi::Block, shared)));
    memory->setMetadata(
        LLVMContext::MD_align,
        MDNode::get(build.getContext(),
                    ConstantAsMetadata::get(build.getInt64(abi::shared_alignment))));
    return memory;
  }
  SmallVector<Value*> arguments{place.block};
  append_range(arguments, call.args());
  if (name == primitive::yield) arguments.push_back(build.getInt32(abi::last_position));
  const std::size_t member = name == primitive::barrier   ? offsetof(abi::Block, barrier)
                             : name == primitive::ballot  ? offsetof(abi::Block, ballot)
                             : name == primitive::shuffle ? offsetof(abi::Block, shuffle)
                                                          : offsetof(abi::Block, converge);
  return codegen::call_pointer(build,
                               codegen::load_member(build, build.getPtrTy(), place.block, member),
                               build.getInt32Ty(), arguments);
}

// The block, then the three indices, in 8 bytes each.
Value* published_field(IRBuilder<>& build, int field) {
  constexpr StringRef name = "jitrun.place";
  Module& module = *build.GetInsertBlock()->getModule();
  GlobalVariable* place = module.getNamedGlobal(name);
  if (place == nullptr) {
    Type* type = ArrayType::get(build.getInt64Ty(), 4);
    place = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                               Constant::getNullValue(type), name);
    place->setThreadLocal(true);
  }
  return build.CreateConstGEP1_32(build.getInt64Ty(), build.CreateThreadLocalAddress(place), field);
}

void store_place(IRBuilder<>& build, const ThreadIndex& place) {
  build.CreateStore(place.block, published_field(build, 0));
  for (int axis = 0; axis < 3; ++axis)
    build.CreateStore(place.index[axis], published_field(build, 1 + axis));
}

void store_after_suspensions(Function& function, const ThreadIndex& place) {
  for (CallInst* call : calls_in(function, suspends)) {
    IRBuilder<> build(call->getNextNode());
    store_place(build, place);
  }
}

}  // namespace

bool suspends(const Instruction& instruction) {
  using namespace primitive;
  return is_contained({barrier, ballot, shuffle, active_mask, yield, converge},
                      callee_name(instruction));
}

bool is_primitive(const Instruction& instruction) {
  using namespace primitive;
  return suspends(instruction) ||
         is_contained({begin_thread, primitive::index, shared}, callee_name(instruction));
}

CallInst* call_primitive(IRBuilder<>& build, StringRef name, Type* result,
                         ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  FunctionCallee callee = build.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  CallInst* call = build.CreateCall(callee, arguments);
  auto& declaration = *cast<Function>(callee.getCallee());
  if (suspends(*call)) {
    declaration.setConvergent();
    declaration.addFnAttr(Attribute::NoMerge);
  } else {
    declaration.setDoesNotAccessMemory();
    declaration.setDoesNotThrow();
    declaration.setWillReturn();
  }
  return call;
}

void lower_primitives(Function& function, const ThreadIndex& place) {
  for (CallInst* call : calls_in(function, is_primitive)) {
    Value* result = lower(*call, place);
    if (!call->use_empty()) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

void publish_place(IRBuilder<>& build, const ThreadIndex& place) {
  store_place(build, place);
  store_after_suspensions(*build.GetInsertBlock()->getParent(), place);
}

void lower_primitives_of_helper(Function& helper) {
  IRBuilder<> build(&*helper.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  ThreadIndex place{build.CreateLoad(build.getPtrTy(), published_field(build, 0)), {}};
  for (int axis = 0; axis < 3; ++axis)
    place.index[axis] = build.CreateLoad(build.getInt32Ty(), published_field(build, 1 + axis));
  store_after_suspensions(helper, place);
  lower_primitives(helper, place);
}

}  // namespace jitrun::cpu
