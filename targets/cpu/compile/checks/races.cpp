// Tells the runtime of each access that another thread or iteration could make too, and of whatever
// orders them.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <set>

#include "runtime/source/lexer.h"
#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/native/compile/calls.h"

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
      if (isa<PHINode, CastInst>(user)) copies.insert(user);
    }
  }
  return false;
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

void watch(const MemoryAccess& access, LineTable& lines) {
  Instruction& instruction = *access.instruction;
  IRBuilder<> build(&instruction);
  unsigned bits = lines.number_of(instruction);
  if (instruction.isAtomic() || instruction.isVolatile()) {
    bits |= abi::strong | (access.reads && !instruction.use_empty() ? abi::acquires : 0U);
  } else if (is_guess(instruction)) {
    bits |= abi::strong;
  }
  if (isReleaseOrStronger(ordering_of(instruction)))
    call_check(build, offsetof(abi::Checks, fence), {build.getInt32(1)});
  // An update that is watched as a write alone would not be seen to read what nothing wrote.
  if (access.reads)
    call_check(build, offsetof(abi::Checks, read),
               {access.pointer, access.size, build.getInt32(bits)});
  if (!access.writes) return;
  Value* described =
      build.CreateSelect(changes_nothing(build, instruction), build.getInt32(bits | abi::unchanged),
                         build.getInt32(bits));
  call_check(build, offsetof(abi::Checks, write), {access.pointer, access.size, described});
}

// The line and column of each `return`, and of each use of a macro that holds one.
class ReturnStatements {
 public:
  explicit ReturnStatements(const std::vector<SourceFile>& texts) {
    std::set<std::string_view> words{"return"};
    for (const SourceFile& file : reverse(texts)) {  // Headers first.
      std::string_view macro;
      unsigned line = 1;
      const char* counted = file.text.data();
      const char* line_start = counted;
      const std::vector<Token> tokens = tokenize(file.text);
      for (auto [k, token] : enumerate(tokens)) {
        if (token.starts_line) {
          const bool defines = k + 2 < tokens.size() && token == "#" && tokens[k + 1] == "define";
          macro = defines ? tokens[k + 2].text : "";
        }
        if (!words.contains(token.text)) continue;
        if (!macro.empty()) words.insert(macro);
        for (; counted < token.text.data(); ++counted) {
          if (*counted != '\n') continue;
          ++line;
          line_start = counted + 1;
        }
        places_.emplace(file.path, line, counted - line_start + 1);
      }
    }
  }

  bool has(const DILocation& place) const {
    return places_.contains(
        {Files::identity(place.getFilename()), place.getLine(), place.getColumn()});
  }

 private:
  std::set<std::tuple<std::string, unsigned, unsigned>> places_;
};

}  // namespace

void watch_accesses(Function& function, LineTable& lines) {
  for (const MemoryAccess& access : users_accesses(function)) {
    if (!is_private(access.pointer)) watch(access, lines);
  }
  for (Instruction& instruction : instructions(function)) {
    IRBuilder<> build(&instruction);
    if (const auto* fence = dyn_cast<FenceInst>(&instruction)) {
      call_check(build, offsetof(abi::Checks, fence),
                 {build.getInt32(fence->getSyncScopeID() == SyncScope::SingleThread ? 0 : 1)});
    }
    const StringRef callee = native::callee_name(instruction);
    if (callee == "free" || callee.starts_with("_ZdlPv") || callee.starts_with("_ZdaPv"))
      call_check(build, offsetof(abi::Checks, free), {instruction.getOperand(0)});
  }
}

// A thread that skips a barrier and runs off the end of the kernel is taken for a mistake. One
// that meets a `return`, in a function that has a barrier, has left on purpose.
void watch_barriers(Module& module, const std::vector<SourceFile>& texts, LineTable& lines) {
  SmallPtrSet<const DISubprogram*, 8> with_barrier;
  unsigned id = 0;
  for (CallInst* barrier : native::calls_of(module, primitive::barrier)) {
    IRBuilder<> build(barrier);
    call_check(build, offsetof(abi::Checks, reach_barrier),
               {build.getInt32(++id), build.getInt32(lines.number_of(*barrier))});
    for (const DILocation* at = barrier->getDebugLoc(); at != nullptr; at = at->getInlinedAt())
      with_barrier.insert(at->getScope()->getSubprogram());
  }
  if (id == 0) return;
  const ReturnStatements returns(texts);
  for (Function& function : module) {
    for (BasicBlock& block : function) {
      const DILocation* place = block.getTerminator()->getDebugLoc();
      if (block.getSingleSuccessor() == nullptr || place == nullptr ||
          !with_barrier.contains(place->getScope()->getSubprogram()) || !returns.has(*place)) {
        continue;
      }
      IRBuilder<> build(block.getTerminator());
      call_check(build, offsetof(abi::Checks, return_early), {});
    }
  }
}

}  // namespace jitrun::cpu
