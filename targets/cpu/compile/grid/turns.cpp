// Each gang has a frame, which holds its local variables, the values that it needs after a barrier,
// and the number of the place where it goes on. One loop visits the frames in turn, until all the
// gangs have returned:
//
//   dispatch:  switch (frame->place) { 0: the kernel's start; k: just after barrier k; else: next }
//   next:      go to the next frame, or from the last to the first
#include "targets/cpu/compile/grid/turns.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "targets/cpu/compile/grid/entries.h"
#include "targets/cpu/compile/simd/ir.h"
#include "targets/cpu/grid_abi.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using simd::is_barrier;

constexpr int returned = -1;
constexpr Align frame_alignment = Align::Constant<abi::frame_alignment>();

SmallVector<Instruction*> instructions_that(llvm::Function& function, auto test) {
  return to_vector(make_pointer_range(make_filter_range(instructions(function), test)));
}

class TurnTaker {
 public:
  TurnTaker(llvm::Function& gang, unsigned lanes)
      : gang_(gang), lanes_(lanes), build_(gang.getContext()), word_(build_.getInt32Ty()) {}

  void run() {
    // A value that leaves an inner loop is then saved once, and not in every iteration.
    DominatorTree dominators(gang_);
    const LoopInfo loops(dominators);
    for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);

    const auto locals = instructions_that(gang_, IsaPred<AllocaInst>);
    const auto returns = instructions_that(gang_, IsaPred<ReturnInst>);
    start_ = &gang_.getEntryBlock();
    BasicBlock* entry = new_block(start_);
    dispatch_ = new_block(start_);
    next_ = new_block();
    build_.SetInsertPoint(entry);
    for (AllocaInst** counter : {&running_, &votes_, &last_votes_})
      *counter = build_.CreateAlloca(word_);

    emit_dispatch();
    for (Instruction* barrier : instructions_that(gang_, is_barrier)) suspend_at(*barrier);
    for (Instruction* end : returns) retire_at(*end);
    for (Instruction* local : locals) move_to_frame(*cast<AllocaInst>(local));

    // The frames' size is known only once the control flow is whole.
    stride_ = new FreezeInst(PoisonValue::get(build_.getInt64Ty()), "", entry);
    build_.SetInsertPoint(entry);
    emit_rounds();
    dominators.recalculate(gang_);
    for (Instruction* value : instructions_that(gang_, [](auto&) { return true; }))
      save_if_needed(*value, dominators);
    stride_->replaceAllUsesWith(build_.getInt64(alignTo(frame_bytes_, frame_alignment)));
    stride_->eraseFromParent();
    PromoteMemToReg({running_, votes_, last_votes_}, dominators);
  }

 private:
  BasicBlock* new_block(BasicBlock* before = nullptr) {
    return BasicBlock::Create(gang_.getContext(), "", &gang_, before);
  }
  Value* field(std::uint64_t offset) {
    return build_.CreatePtrAdd(frame_, build_.getInt64(offset));
  }
  Value* read(AllocaInst* counter) { return build_.CreateLoad(word_, counter); }
  void add(AllocaInst* counter, Value* term) {
    build_.CreateStore(build_.CreateAdd(read(counter), term), counter);
  }
  std::uint64_t reserve(std::uint64_t bytes, Align alignment) {
    frame_bytes_ = alignTo(frame_bytes_, std::min(alignment, frame_alignment)) + bytes;
    return frame_bytes_ - bytes;
  }

  void emit_dispatch() {
    build_.SetInsertPoint(dispatch_);
    frame_ = build_.CreatePHI(build_.getPtrTy(), 3);
    places_ = build_.CreateSwitch(build_.CreateLoad(word_, field(offsetof(abi::GangFrame, place))),
                                  next_);
    places_->addCase(build_.getInt32(0), start_);
    build_.SetInsertPoint(start_, start_->begin());
    std::size_t offset = offsetof(abi::GangFrame, x_first);
    for (Argument& argument : drop_begin(gang_.args(), row_entry::x_first)) {
      argument.replaceAllUsesWith(build_.CreateLoad(word_, field(offset)));
      offset += sizeof(unsigned);
    }
  }

  void leave(Instruction& terminator, int place) {
    build_.SetInsertPoint(&terminator);
    build_.CreateStore(ConstantInt::getSigned(word_, place),
                       field(offsetof(abi::GangFrame, place)));
    build_.CreateBr(next_);
    terminator.eraseFromParent();
  }

  void suspend_at(Instruction& barrier) {
    BasicBlock* after = barrier.getParent()->getSingleSuccessor();
    const int place = static_cast<int>(places_->getNumCases());
    places_->addCase(build_.getInt32(place), after);
    build_.SetInsertPoint(&barrier);
    add(votes_, barrier.getOperand(0));
    build_.SetInsertPoint(after, after->begin());
    barrier.replaceAllUsesWith(read(last_votes_));
    leave(*barrier.getNextNode(), place);
    barrier.eraseFromParent();
  }

  void retire_at(Instruction& end) {
    build_.SetInsertPoint(&end);
    add(running_, ConstantInt::getSigned(word_, -1));
    leave(end, returned);
  }

  // A local that needs more alignment than a frame has gets spare bytes, and is aligned at run
  // time.
  void move_to_frame(AllocaInst& local) {
    for (User* user : make_early_inc_range(local.users())) {
      if (simd::is_hint(*cast<Instruction>(user))) cast<Instruction>(user)->eraseFromParent();
    }
    const Align wanted = local.getAlign();
    const std::uint64_t slack = wanted > frame_alignment ? wanted.value() - 1 : 0;
    const std::uint64_t offset =
        reserve(*local.getAllocationSize(gang_.getDataLayout()) + slack, wanted);
    build_.SetInsertPoint(places_);
    Value* address = field(offset + slack);
    if (slack != 0) {
      address = build_.CreateIntrinsic(address->getType(), Intrinsic::ptrmask,
                                       {address, build_.getInt64(~slack)});
    }
    local.replaceAllUsesWith(address);
    local.eraseFromParent();
  }

  // Asks the runtime for the frames, whose first words it fills in, and goes round them.
  void emit_rounds() {
    Value* block = gang_.getArg(row_entry::block);
    const auto member = [&](std::size_t offset) {
      return build_.CreateLoad(build_.getPtrTy(),
                               build_.CreatePtrAdd(block, build_.getInt64(offset)));
    };
    Value* count = codegen::call_pointer(build_, member(offsetof(abi::Block, start_gangs)), word_,
                                         {block, build_.getInt32(lanes_), stride_});
    Value* first = member(offsetof(abi::Block, frames));
    Value* end = build_.CreatePtrAdd(
        first, build_.CreateMul(build_.CreateZExt(count, build_.getInt64Ty()), stride_));
    build_.CreateStore(count, running_);
    build_.CreateStore(build_.getInt32(0), votes_);
    frame_->addIncoming(first, build_.GetInsertBlock());
    build_.CreateBr(dispatch_);

    BasicBlock* round_ends = new_block();
    build_.SetInsertPoint(next_);
    Value* following = build_.CreatePtrAdd(frame_, stride_);
    frame_->addIncoming(following, next_);
    build_.CreateCondBr(build_.CreateICmpNE(following, end), dispatch_, round_ends);

    BasicBlock* done = new_block();
    build_.SetInsertPoint(round_ends);
    build_.CreateStore(read(votes_), last_votes_);
    build_.CreateStore(build_.getInt32(0), votes_);
    frame_->addIncoming(first, round_ends);
    build_.CreateCondBr(build_.CreateIsNotNull(read(running_)), dispatch_, done);
    IRBuilder<>(done).CreateRetVoid();
  }

  // Keeps `value` in the frame if it is live across a barrier. Now that gangs resume from the
  // dispatch block, that is so exactly when it fails to dominate one of its uses.
  void save_if_needed(Instruction& value, const DominatorTree& dominators) {
    const auto distant = to_vector(make_pointer_range(make_filter_range(
        value.uses(), [&](const Use& use) { return !dominators.dominates(&value, use); })));
    if (distant.empty()) return;
    Type* type = value.getType();
    const DataLayout& layout = gang_.getDataLayout();
    const Align alignment = std::min(layout.getABITypeAlign(type), frame_alignment);
    const std::uint64_t offset = reserve(layout.getTypeAllocSize(type), alignment);
    build_.SetInsertPoint(*value.getInsertionPointAfterDef());
    build_.CreateAlignedStore(&value, field(offset), alignment);

    DenseMap<Instruction*, Value*> loads;  // A phi must get one value from each block.
    for (Use* use : distant) {
      auto* user = cast<Instruction>(use->getUser());
      if (auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(*use)->getTerminator();
      build_.SetInsertPoint(user);
      Value*& load = loads[user];
      if (load == nullptr) load = build_.CreateAlignedLoad(type, field(offset), alignment);
      use->set(load);
    }
  }

  llvm::Function& gang_;
  const unsigned lanes_;
  IRBuilder<> build_;
  IntegerType* word_;

  BasicBlock *start_ = nullptr, *dispatch_ = nullptr, *next_ = nullptr;
  SwitchInst* places_ = nullptr;
  PHINode* frame_ = nullptr;
  Instruction* stride_ = nullptr;
  std::uint64_t frame_bytes_ = sizeof(abi::GangFrame);
  // How many gangs have not returned, and the votes of this round and the last.
  AllocaInst *running_ = nullptr, *votes_ = nullptr, *last_votes_ = nullptr;
};

}  // namespace

void split_at_barriers(llvm::Function& gang) {
  for (Instruction* barrier : instructions_that(gang, is_barrier))
    barrier->getParent()->splitBasicBlock(barrier->getNextNode());
}

void take_turns(llvm::Function& gang, unsigned lanes) { TurnTaker(gang, lanes).run(); }

}  // namespace jitrun::cpu
