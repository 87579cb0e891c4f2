// Tells the runtime of each access that another thread or iteration could make too, and of whatever
// orders them.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/shared_memory.h"
#include "targets/llvm/calls.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

bool is_private(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, 0);
  const auto* global = dyn_cast<GlobalVariable>(object);
  return isa<AllocaInst>(object) || (global != nullptr && global->isConstant());
}

// `old = *p; do { assumed = old; old = atomicCAS(p, assumed, ...); } while (...)` is how CUDA's
// manual builds an atomic. The plain read is only a guess, which the exchange then tests.
bool is_guess(const Instruction& read) {
  SetVector<const Value*> copies;
  copies.insert(&read);
  for (std::size_t k = 0; k < copies.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    for (const User* user : copies[k]->users()) {
      const auto* swap = dyn_cast<AtomicCmpXchgInst>(user);
      if (swap != nullptr && swap->getCompareOperand() == copies[k]) return true;
      const auto* call = dyn_cast<CallInst>(user);  // Such as __float_as_int.
      if (isa<PHINode, CastInst>(user) || (call != nullptr && call->arg_size() == 1))
        copies.insert(user);
    }
  }
  return false;
}

bool is_used(const Value& value) {
  return any_of(value.users(), [](const User* user) {
    return !isa<CastInst, ExtractValueInst>(user) || is_used(*user);
  });
}

// An exchange whose result is dropped is the usual way to store atomically.
bool only_stores(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update != nullptr && update->getOperation() == AtomicRMWInst::Xchg && !is_used(*update);
}

AtomicOrdering ordering_of(const Instruction& write) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&write)) return update->getOrdering();
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&write)) return swap->getSuccessOrdering();
  const auto* store = dyn_cast<StoreInst>(&write);
  return store != nullptr ? store->getOrdering() : AtomicOrdering::NotAtomic;
}

Value* changes_nothing(IRBuilder<>& build, Instruction& write) {
  if (auto* copy = dyn_cast<MemTransferInst>(&write)) {
    const FunctionCallee compare = write.getModule()->getOrInsertFunction(
        "memcmp", build.getInt32Ty(), build.getPtrTy(), build.getPtrTy(), build.getInt64Ty());
    return build.CreateIsNull(
        build.CreateCall(compare, {copy->getRawDest(), copy->getRawSource(), copy->getLength()}));
  }
  auto* store = dyn_cast<StoreInst>(&write);
  if (store == nullptr || !store->isSimple()) return build.getFalse();
  Value* value = store->getValueOperand();
  if (!value->getType()->isSingleValueType() || value->getType()->isVectorTy())
    return build.getFalse();
  Type* bits = build.getIntNTy(write.getDataLayout().getTypeSizeInBits(value->getType()));
  Value* old = build.CreateAlignedLoad(bits, store->getPointerOperand(), Align(1));
  return build.CreateFreeze(build.CreateICmpEQ(old, build.CreateBitOrPointerCast(value, bits)));
}

void watch(const MemoryAccess& access, const CopyLocations& copies, LineTable& lines) {
  Instruction& instruction = *access.instruction;
  IRBuilder<> build(&instruction);
  unsigned bits = lines.number_of(instruction);
  if (instruction.isAtomic() || instruction.isVolatile()) {
    bits |= abi::strong | (access.reads && is_used(instruction) ? abi::acquires : 0U);
  } else if (is_guess(instruction)) {
    bits |= abi::strong;
  }
  if (isReleaseOrStronger(ordering_of(instruction)))
    call_check(build, offsetof(abi::Checks, fence), {build.getInt32(1)});
  // An atomic update is reported as a read too, so that one of unwritten shared memory is found.
  if (access.reads && !only_stores(instruction)) {
    const unsigned part = copies.contains(instruction.getDebugLoc()) ? abi::part_of_copy : 0U;
    call_check(build, offsetof(abi::Checks, read),
               {access.pointer, access.size, build.getInt32(bits | part)});
  }
  if (!access.writes) return;
  Value* described =
      build.CreateSelect(changes_nothing(build, instruction), build.getInt32(bits | abi::unchanged),
                         build.getInt32(bits));
  call_check(build, offsetof(abi::Checks, write), {access.pointer, access.size, described});
}

}  // namespace

// SROA turns a struct's copy into a read of each member and of the padding, which may rightly be
// unwritten. So a copy from shared memory is reported here as one read, and the reads that it
// becomes are later marked abi::part_of_copy.
CopyLocations watch_copies(Function& function, LineTable& lines) {
  CopyLocations places;
  for (const auto& [copy, pointer, size, reads, writes] : users_accesses(function)) {
    if (!reads || !isa<MemTransferInst>(copy) || copy->isVolatile() || is_private(pointer))
      continue;
    places.insert(copy->getDebugLoc());
    if (shared_variable(*getUnderlyingObject(pointer, 0)) == nullptr) continue;
    IRBuilder<> build(copy);
    call_check(build, offsetof(abi::Checks, read),
               {pointer, size, build.getInt32(lines.number_of(*copy))});
  }
  return places;
}

void watch_accesses(Function& function, const CopyLocations& copies, LineTable& lines) {
  for (const MemoryAccess& access : users_accesses(function)) {
    if (!is_private(access.pointer)) watch(access, copies, lines);
  }
  for (Instruction& instruction : instructions(function)) {
    IRBuilder<> build(&instruction);
    if (const auto* fence = dyn_cast<FenceInst>(&instruction)) {
      call_check(build, offsetof(abi::Checks, fence),
                 {build.getInt32(fence->getSyncScopeID() == SyncScope::SingleThread ? 0 : 1)});
    }
    const StringRef callee = codegen::callee_name(instruction);
    if (callee == "free" || callee.starts_with("_ZdlPv") || callee.starts_with("_ZdaPv"))
      call_check(build, offsetof(abi::Checks, free), {instruction.getOperand(0)});
  }
}

}  // namespace jitrun::cpu
