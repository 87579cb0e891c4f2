// A register cannot be indexed, so the operands go to memory before the loop over the lanes, and
// the results come from memory after it.
#include "targets/cpu/compile/simd/lane_by_lane.h"

namespace jitrun::simd {
namespace {

constexpr unsigned most_recomputed = 12;

class LaneLoop {
 public:
  explicit LaneLoop(Values& values) : values_(values), build_(values.build) {}

  Value* emit(Instruction& instruction, Value* mask) {
    for (Value* operand : instruction.operands()) prepare(operand);
    Type* type = instruction.getType();
    Value* results = nullptr;
    if (!instruction.use_empty()) {
      results = build_.scratch(build_.wide(type), 0);
      build_.CreateStore(Constant::getNullValue(build_.wide(type)), results);
    }
    Value* word = build_.CreateZExt(build_.bits(mask), build_.getInt32Ty());
    BasicBlock* before = build_.GetInsertBlock();
    BasicBlock* loop = build_.new_block();
    build_.CreateBr(loop);

    build_.SetInsertPoint(loop);
    PHINode* left = build_.CreatePHI(word->getType(), 2);
    lane_ = build_.CreateBinaryIntrinsic(Intrinsic::cttz, left, build_.getTrue());
    Value* result = repeat(instruction);
    if (results != nullptr) put(result, results);
    Value* rest = build_.CreateAnd(left, build_.CreateSub(left, build_.getInt32(1)));
    left->addIncoming(word, before);
    left->addIncoming(rest, loop);

    BasicBlock* after = build_.new_block();
    keep_rolled(*build_.CreateCondBr(build_.CreateIsNull(rest), after, loop));
    build_.SetInsertPoint(after);
    return results != nullptr ? build_.CreateLoad(build_.wide(type), results) : nullptr;
  }

 private:
  // An address is quicker to work out for one lane than for all.
  bool is_recomputed(Value* value) const {
    const bool is_step = values_.shapes[value].kind == Shape::likely
                             ? !isa<PHINode>(value)
                             : isa<GetElementPtrInst, ZExtInst, SExtInst>(value);
    return is_step && sources_.size() < most_recomputed;
  }

  void prepare(Value* value) {
    if (values_.shapes[value].kind == Shape::exact || sources_.contains(value)) return;
    if (is_recomputed(value)) {
      sources_[value] = nullptr;
      for (Value* operand : cast<Instruction>(value)->operands()) prepare(operand);
    } else if (packed_size(value->getType()) != 0) {
      Value* all = values_.vector(value);
      Value* memory = build_.scratch(all->getType(), 1 + sources_.size());
      build_.CreateStore(all, memory);
      sources_[value] = memory;
    }
  }

  Value* own(Value* value) {
    if (Value* known = known_.lookup(value)) return known;
    const auto source = sources_.find(value);
    Type* type = value->getType();
    Value* result = source == sources_.end() ? values_.in_lane(value, lane_)
                    : source->second == nullptr
                        ? repeat(*cast<Instruction>(value))
                        : build_.CreateLoad(type, element(type, source->second));
    return known_[value] = result;
  }

  Value* repeat(Instruction& instruction) {
    return values_.copy(instruction, [&](Use& operand) { return own(operand); });
  }

  Value* element(Type* type, Value* memory) { return build_.CreateGEP(type, memory, lane_); }

  void put(Value* result, Value* memory) {
    Type* type = result->getType();
    if (packed_size(type) != 0) {
      build_.CreateStore(result, element(type, memory));
      return;
    }
    Value* is_own = build_.CreateICmpEQ(build_.steps(lane_->getType(), 1), build_.splat(lane_));
    Value* earlier = build_.CreateLoad(build_.wide(type), memory);
    build_.CreateStore(build_.blend(is_own, build_.splat(result), earlier), memory);
  }

  static void keep_rolled(Instruction& latch) {
    LLVMContext& context = latch.getContext();
    MDNode* rolled = MDNode::getDistinct(
        context,
        {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
    rolled->replaceOperandWith(0, rolled);
    latch.setMetadata(LLVMContext::MD_loop, rolled);
  }

  Values& values_;
  GangBuilder& build_;
  Value* lane_ = nullptr;
  DenseMap<Value*, Value*> sources_;  // Where all lanes' values are, or null to recompute one's.
  DenseMap<Value*, Value*> known_;
};

}  // namespace

Value* lane_by_lane(Instruction& instruction, Values& values, Value* mask) {
  return LaneLoop(values).emit(instruction, mask);
}

}  // namespace jitrun::simd
