// In the IR, threadIdx and its family are calls. A debugger needs them to be variables.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cpu/compile/checks/checks.h"
#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/llvm/debug_info.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

// In the order of primitive::index.
constexpr std::array<StringRef, 4> names{"threadIdx", "blockIdx", "blockDim", "gridDim"};

// A function of the user's, and the call at which it was inlined, if it was.
using Frame = std::pair<DISubprogram*, DILocation*>;

SetVector<Frame> users_frames(llvm::Function& function) {
  SetVector<Frame> frames;
  for (const Instruction& instruction : instructions(function)) {
    for (const DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
      if (codegen::is_users_file(at->getFilename()))
        frames.insert({at->getScope()->getSubprogram(), at->getInlinedAt()});
    }
  }
  return frames;
}

DIType* describe_triple(DIBuilder& debug) {
  DIType* number = debug.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
  SmallVector<Metadata*> members;
  for (const StringRef axis : {"x", "y", "z"}) {
    members.push_back(debug.createMemberType(nullptr, axis, nullptr, 0, 32, 0, 32 * members.size(),
                                             DINode::FlagZero, number));
  }
  return debug.createStructType(nullptr, "uint3", nullptr, 0, 3 * 32, 0, DINode::FlagZero, nullptr,
                                debug.getOrCreateArray(members));
}

// Volatile, so that the optimiser leaves it.
Value* store_triple(IRBuilder<>& build, unsigned first) {
  Type* number = build.getInt32Ty();
  Value* triple = build.CreateAlloca(ArrayType::get(number, 3));
  for (unsigned axis = 0; axis < 3; ++axis) {
    build.CreateStore(
        call_primitive(build, primitive::index, number, {build.getInt32(first + axis)}),
        build.CreateConstGEP1_32(number, triple, axis), /*isVolatile=*/true);
  }
  return triple;
}

}  // namespace

void show_builtin_indices(llvm::Module& module) {
  DIBuilder debug(module);
  DIType* type = nullptr;
  for (llvm::Function& function : module) {
    if (none_of(instructions(function), is_primitive)) continue;
    if (type == nullptr) type = describe_triple(debug);
    const SetVector<Frame> frames = users_frames(function);
    IRBuilder<> build(&function.getEntryBlock().front());
    for (const auto [k, name] : enumerate(names)) {
      Value* triple = store_triple(build, 3 * k);
      for (const auto& [scope, call] : frames) {
        debug.insertDeclare(triple,
                            debug.createAutoVariable(scope, name, scope->getFile(), 0, type),
                            debug.createExpression(),
                            DILocation::get(module.getContext(), scope->getLine(), 0, scope, call),
                            build.GetInsertPoint());
      }
    }
  }
}

}  // namespace jitrun::cpu
