#include "targets/cpu/compile/grid/entries.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/cpu/grid_abi.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using namespace row_entry;

constexpr StringLiteral entry_attribute = "jitrun-row-entry";

Instruction& beginning_of(Function& entry) {
  return *find_if(instructions(entry), [](const Instruction& call) {
    return codegen::callee_name(call) == primitive::begin_thread;
  });
}

// Wraps the thread's own code in a loop. Returns its x.
PHINode* loop_over_row(Function& entry, ArrayRef<ReturnInst*> returns) {
  const auto [start, body, next] = frame_body(entry, returns);
  IRBuilder<> build(start);
  build.CreateBr(body);
  build.SetInsertPoint(body, body->begin());
  PHINode* x = build.CreatePHI(build.getInt32Ty(), 2);

  BasicBlock* end = BasicBlock::Create(entry.getContext(), "", &entry);
  build.SetInsertPoint(next);
  Value* following = build.CreateAdd(x, build.getInt32(1), "", true, true);
  build.CreateCondBr(build.CreateICmpULT(following, entry.getArg(x_last)), body, end);
  x->addIncoming(entry.getArg(x_first), start);
  x->addIncoming(following, next);
  build.SetInsertPoint(end);
  build.CreateRetVoid();
  return x;
}

// An abi::GridKernel.
Constant* describe(Module& module, const GridKernel& kernel) {
  IRBuilder<> build(module.getContext());
  Constant* null = ConstantPointerNull::get(build.getPtrTy());
  SmallVector<Constant*> variables;
  for (const SharedLayout::Variable& variable : kernel.shared.variables) {
    variables.push_back(ConstantStruct::getAnon(
        {codegen::text_constant(module, variable.name), build.getInt32(variable.offset),
         build.getInt32(variable.size), build.getInt32(variable.element_size)}));
  }
  return ConstantStruct::getAnon(
      {kernel.one_lane != nullptr ? kernel.one_lane : null,
       kernel.gang != nullptr ? kernel.gang : null, codegen::array_constant(module, variables),
       build.getInt32(variables.size()), build.getInt32(kernel.shared.bytes),
       build.getInt32(kernel.most_threads), build.getInt32(kernel.one_lane_suspends ? 1 : 0),
       build.getInt32(kernel.gang_runs_block ? 1 : 0)});
}

}  // namespace

Function* copy_as_entry(Function& thread, const Twine& name,
                        SmallVectorImpl<ReturnInst*>& returns) {
  LLVMContext& context = thread.getContext();
  Type* pointer = PointerType::getUnqual(context);
  Type* number = Type::getInt32Ty(context);
  Function* entry =
      Function::Create(FunctionType::get(Type::getVoidTy(context),
                                         {pointer, pointer, number, number, number, number}, false),
                       GlobalValue::InternalLinkage, name, thread.getParent());
  ValueToValueMapTy copies;
  copies[thread.getArg(0)] = entry->getArg(arguments);
  CloneFunctionInto(entry, &thread, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  entry->setVisibility(GlobalValue::DefaultVisibility);  // Cloning made it hidden.
  entry->addFnAttr(entry_attribute);
  entry->addParamAttr(arguments, Attribute::NoAlias);
  entry->addParamAttr(arguments, Attribute::ReadOnly);
  entry->addDereferenceableParamAttr(block, sizeof(abi::Block));
  entry->addParamAttr(block, Attribute::getWithAlignment(context, Align::Of<abi::Block>()));
  for (const unsigned index : {x_first, x_last, y, z}) {
    const ConstantRange range(APInt(32, 0), APInt(32, abi::most_block_threads + 1));
    entry->addParamAttr(index, Attribute::get(context, Attribute::Range, range));
  }
  return entry;
}

bool is_entry(const Function& function) { return function.hasFnAttribute(entry_attribute); }

FramedBody frame_body(Function& entry, ArrayRef<ReturnInst*> returns) {
  Instruction& mark = beginning_of(entry);
  BasicBlock* start = mark.getParent();
  BasicBlock* body = start->splitBasicBlock(&mark);
  start->getTerminator()->eraseFromParent();
  for (Instruction& instruction : make_early_inc_range(*body)) {
    const auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local != nullptr && isa<Constant>(local->getArraySize()))
      instruction.moveBefore(entry.getEntryBlock().begin());
  }
  BasicBlock* done = BasicBlock::Create(entry.getContext(), "", &entry);
  for (ReturnInst* exit : returns) {
    IRBuilder<>(exit).CreateBr(done);
    exit->eraseFromParent();
  }
  return {start, body, done};
}

OutlinedHelpers lower_helpers(Module& module, ArrayRef<Function*> threads) {
  OutlinedHelpers helpers;
  for (Function& function : module) {
    if (function.isDeclaration() || is_contained(threads, &function)) continue;
    keep_warps_in_step(function);
    if (none_of(instructions(function), is_primitive)) continue;
    helpers.exist = true;
    helpers.suspend |= any_of(instructions(function), suspends);
    lower_primitives_of_helper(function);
  }
  return helpers;
}

void add_one_lane_entry(GridKernel& kernel, const OutlinedHelpers& helpers) {
  SmallVector<ReturnInst*> returns;
  Function& entry = *copy_as_entry(*kernel.thread, kernel.name + ".kernel", returns);
  keep_warps_in_step(entry);
  kernel.one_lane = &entry;
  kernel.one_lane_suspends = helpers.suspend || any_of(instructions(entry), suspends);

  ThreadIndex place{entry.getArg(block), {entry.getArg(x_first), entry.getArg(y), entry.getArg(z)}};
  if (!kernel.one_lane_suspends) place.index[0] = loop_over_row(entry, returns);
  if (helpers.exist) {
    IRBuilder<> build(&beginning_of(entry));
    publish_place(build, place);
  }
  lower_primitives(entry, place);
}

void export_kernels(Module& module, ArrayRef<GridKernel> kernels) {
  if (kernels.empty()) return;
  SmallVector<Constant*> rows;
  for (const GridKernel& kernel : kernels) {
    rows.push_back(describe(module, kernel));
    kernel.thread->eraseFromParent();
  }
  codegen::export_as(*codegen::array_constant(module, rows), abi::kernels_symbol);
}

}  // namespace jitrun::cpu
