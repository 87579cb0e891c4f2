#include "targets/cpu/compile/grid/gangs.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/cpu/compile/grid/turns.h"
#include "targets/cpu/grid_abi.h"
#include "targets/llvm/calls.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using codegen::callee_name;
using simd::Primitive;

bool calls(const llvm::Function& function, StringRef name) {
  return any_of(instructions(function), [&](auto& call) { return callee_name(call) == name; });
}

bool reads_index(const llvm::Function& function, unsigned which) {
  return any_of(instructions(function), [&](const Instruction& call) {
    return callee_name(call) == primitive::index &&
           call.getOperand(0) == ConstantInt::get(call.getOperand(0)->getType(), which);
  });
}

void redirect_collectives(llvm::Function& entry) {
  constexpr std::pair<StringRef, Primitive> counterparts[] = {
      {primitive::barrier, Primitive::barrier},
      {primitive::ballot, Primitive::ballot},
      {primitive::shuffle, Primitive::shuffle},
      {primitive::active_mask, Primitive::active_mask}};
  for (Instruction& call : make_early_inc_range(instructions(entry))) {
    const auto* row = find_if(counterparts, [&](auto& r) { return r.first == callee_name(call); });
    if (row == std::end(counterparts)) continue;
    const SmallVector<Value*> arguments(cast<CallInst>(call).args());
    IRBuilder<> build(&call);
    call.replaceAllUsesWith(simd::call_primitive(build, row->second, arguments));
    call.eraseFromParent();
  }
}

// Lets only the lanes that have a thread into the body.
ThreadIndex enter_gang(llvm::Function& entry, ArrayRef<ReturnInst*> returns, bool takes_one_gang,
                       bool is_warp) {
  const auto [start, body, done] = frame_body(entry, returns);
  BasicBlock* guard = BasicBlock::Create(entry.getContext(), "", &entry, body);
  IRBuilder<> build(start);
  Value* last = entry.getArg(row_entry::x_last);
  const auto number = [&](Primitive primitive) {
    return build.CreateTrunc(simd::call_primitive(build, primitive), build.getInt32Ty());
  };
  Value* lane = number(Primitive::lane);
  Value* lanes = is_warp ? build.getInt32(abi::warp_size) : number(Primitive::lanes);
  build.CreateBr(guard);

  build.SetInsertPoint(guard);
  PHINode* first = build.CreatePHI(build.getInt32Ty(), 2);
  first->addIncoming(entry.getArg(row_entry::x_first), start);
  // The `and` does not change `first`. It tells the optimiser its range, and for a warp, that the
  // low bits of x come from the lane alone.
  const unsigned possible_bits = abi::most_block_threads - (is_warp ? abi::warp_size : 1);
  Value* x = build.CreateAdd(build.CreateAnd(first, possible_bits), lane, "", true, true);
  Value* left = build.CreateZExt(build.CreateSub(last, first), build.getInt64Ty());
  build.CreateCondBr(simd::call_primitive(build, Primitive::lane_below, left), body, done);

  build.SetInsertPoint(done);
  if (!takes_one_gang) {
    Value* next = build.CreateAdd(first, lanes, "", true, true);
    first->addIncoming(next, done);
    BasicBlock* end = BasicBlock::Create(entry.getContext(), "", &entry);
    build.CreateCondBr(build.CreateICmpULT(next, last), guard, end);
    build.SetInsertPoint(end);
  }
  build.CreateRetVoid();
  return {entry.getArg(row_entry::block),
          {x, entry.getArg(row_entry::y), entry.getArg(row_entry::z)},
          is_warp ? lane : nullptr};
}

// A gang spends so many instructions on masks that the processor's out-of-order window holds too
// few loads to keep the memory busy. So prefetch for the later gangs and blocks, which usually read
// the addresses that follow.
void prefetch_for_later_gangs(llvm::Function& gang) {
  constexpr std::int64_t distance = 2048, cache_line = 64;
  const DominatorTree dominators(gang);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : instructions(gang)) {
    const auto* load = dyn_cast<IntrinsicInst>(&instruction);
    if (load == nullptr || load->getIntrinsicID() != Intrinsic::masked_load ||
        loops.getLoopDepth(load->getParent()) > 1) {
      continue;
    }
    IRBuilder<> build(&instruction);
    Value* start = load->getArgOperand(0);
    const std::int64_t bytes = gang.getDataLayout().getTypeStoreSize(load->getType());
    for (std::int64_t at = 0; at < bytes; at += cache_line) {
      // To be read, into every level of the data cache.
      build.CreateIntrinsic(Intrinsic::prefetch, {start->getType()},
                            {build.CreatePtrAdd(start, build.getInt64(distance + at)),
                             build.getInt32(0), build.getInt32(3), build.getInt32(1)});
    }
  }
}

}  // namespace

GangEntry::GangEntry(GridKernel& kernel, const OutlinedHelpers& helpers) {
  const llvm::Function& thread = *kernel.thread;
  if (helpers.exist) {
    obstacle_ = "it has a helper that cannot be inlined";
    return;
  }
  if (calls(thread, primitive::yield)) {
    obstacle_ = "it has a loop that may wait for a thread";
    return;
  }
  const bool is_warp = calls(thread, primitive::ballot) || calls(thread, primitive::shuffle) ||
                       calls(thread, primitive::active_mask) ||
                       any_of(instructions(thread), is_shared_volatile);
  runs_block_ = kernel.gang_runs_block = calls(thread, primitive::barrier);
  // The rows of a two-dimensional block are most often 16 threads long.
  const unsigned most_lanes = !is_warp && reads_index(thread, 1) ? 16 : abi::warp_size;
  options_ = {.fewest_lanes = is_warp                  ? most_lanes
                              : kernel.gang_runs_block ? 16U
                                                       : 1U,
              .most_lanes = most_lanes,
              .at_any_cost = is_warp || kernel.gang_runs_block,  // Or each thread needs a fiber.
              .may_leave_to_llvm = false};

  SmallVector<ReturnInst*> returns;
  function_ = kernel.gang = copy_as_entry(*kernel.thread, kernel.name + ".gang", returns);
  redirect_collectives(*function_);
  lower_primitives(*function_, enter_gang(*function_, returns, kernel.gang_runs_block, is_warp));
}

simd::Gang GangEntry::widen(codegen::Optimizer& optimizer) {
  if (function_ == nullptr) return {.reason = obstacle_};
  simd::Gang gang = simd::widen(*function_, optimizer, options_);
  function_->replaceAllUsesWith(
      gang.function != nullptr ? gang.function : Constant::getNullValue(function_->getType()));
  std::exchange(function_, gang.function)->eraseFromParent();
  lanes_ = gang.lanes;
  return gang;
}

void GangEntry::finish() {
  if (function_ == nullptr) return;
  split_at_barriers(*function_);
  simd::finish_gang(*function_);
  if (runs_block_) {
    take_turns(*function_, lanes_);
  } else {
    prefetch_for_later_gangs(*function_);
  }
}

}  // namespace jitrun::cpu
