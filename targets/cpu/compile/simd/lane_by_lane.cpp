// A register cannot be indexed, so the operands go to memory before the loop over the lanes, and
// the results come from memory after it.
#include "targets/cpu/compile/simd/lane_by_lane.h"

namespace jitrun::simd {
namespace {

constexpr unsigned most_recomputed = 12;

class LaneByLane {
 public:
  explicit LaneByLane(Values& values) : values_(values), build_(values.build) {}

  Value* in_loop(Instruction& instruction, Value* mask) {
    for (Value* operand : instruction.operands()) prepare(operand);
    Type* type = instruction.getType();
    Value* results = nullptr;
    if (isa<LoadInst>(instruction) || !instruction.use_empty()) {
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

  Value* unrolled(Instruction& access, Value* mask) {
    Value* pointer = getLoadStorePointerOperand(&access);
    Type* type = getLoadStoreType(&access);
    const bool is_full = GangBuilder::is_full(mask);
    speculates_ = !is_full;
    const Shape shape = values_.shapes[pointer];
    if (!shape.is_strided()) prepare(pointer);
    Value* data = isa<StoreInst>(access) ? values_.vector(access.getOperand(0)) : nullptr;
    Value* results = PoisonValue::get(build_.wide(type));
    Value* active = build_.bits(mask);
    for (unsigned lane = 0; lane < build_.lanes; ++lane) {
      lane_ = build_.getInt32(lane);
      known_.clear();
      Value* address =
          shape.is_strided()
              ? build_.CreatePtrAdd(values_.scalar(pointer), build_.getInt64(lane * shape.stride))
              : own(pointer);
      if (!is_full) {
        // This is quicker than to branch for each lane.
        Value* is_active = build_.CreateIsNotNull(build_.CreateAnd(active, 1ULL << lane));
        address = build_.CreateSelect(is_active, address, build_.scratch(type, 0));
      }
      Instruction* one = values_.copy(access, [&](Use& operand) {
        return operand.getOperandNo() + 1 == access.getNumOperands()
                   ? address
                   : build_.CreateExtractElement(data, lane);
      });
      one->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_tbaa});
      setLoadStoreAlignment(one, std::min(getLoadStoreAlignment(one), Align(packed_size(type))));
      if (data == nullptr) results = build_.CreateInsertElement(results, one, lane);
    }
    return data != nullptr ? nullptr : is_full ? results : build_.CreateFreeze(results);
  }

 private:
  // Whether it is a sum of products of the lane's number and uniform values.
  bool is_affine(Value* value, unsigned depth = 4) const {
    if (values_.shapes[value].is_strided()) return true;
    auto* step = cast<Instruction>(value);
    const bool is_linear = isa<ZExtInst, SExtInst, TruncInst>(step) ||
                           is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                                   Instruction::Mul, Instruction::Shl},
                                                  step->getOpcode());
    return is_linear && depth > 0 &&
           all_of(step->operands(), [&](Value* v) { return is_affine(v, depth - 1); });
  }

  // An address is quicker to work out for one lane than for all.
  bool is_recomputed(Value* value) const {
    const auto* step = cast<Instruction>(value);
    if (isa<PHINode>(step) || (speculates_ && step->isIntDivRem())) return false;
    const bool is_step = isa<GetElementPtrInst, ZExtInst, SExtInst>(step) || is_affine(value);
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
  bool speculates_ = false;  // Whether inactive lanes compute their operands too.
  Value* lane_ = nullptr;
  DenseMap<Value*, Value*> sources_;  // Where all lanes' values are, or null to recompute one's.
  DenseMap<Value*, Value*> known_;
};

// `void (T** addresses, T* elements, unsigned mask)`, which loads or stores each active lane's
// element.
Function* shared_accessor(Function& caller, Type* type, bool stores) {
  std::string name = stores ? "jitrun.store." : "jitrun.load.";
  raw_string_ostream(name) << *type;
  Module& module = *caller.getParent();
  if (Function* known = module.getFunction(name)) return known;

  IRBuilder<> build(module.getContext());
  Type* pointer = build.getPtrTy();
  Function* accessor = Function::Create(
      FunctionType::get(build.getVoidTy(), {pointer, pointer, build.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, name, module);
  for (const auto kind : {Attribute::NoInline, Attribute::NoUnwind, Attribute::WillReturn})
    accessor->addFnAttr(kind);
  for (const StringRef kind : {"target-cpu", "target-features"}) {
    if (caller.hasFnAttribute(kind)) accessor->addFnAttr(caller.getFnAttribute(kind));
  }
  const auto new_block = [&] { return BasicBlock::Create(module.getContext(), "", accessor); };
  BasicBlock* entry = new_block();
  BasicBlock* loop = new_block();
  BasicBlock* done = new_block();
  IRBuilder<>(entry).CreateBr(loop);
  IRBuilder<>(done).CreateRetVoid();

  build.SetInsertPoint(loop);
  PHINode* left = build.CreatePHI(build.getInt32Ty(), 2);
  Value* lane = build.CreateBinaryIntrinsic(Intrinsic::cttz, left, build.getTrue());
  Value* from = build.CreateLoad(pointer, build.CreateGEP(pointer, accessor->getArg(0), lane));
  Value* to = build.CreateGEP(type, accessor->getArg(1), lane);
  if (stores) std::swap(from, to);
  build.CreateAlignedStore(build.CreateAlignedLoad(type, from, Align(1)), to, Align(1));
  Value* rest = build.CreateAnd(left, build.CreateSub(left, build.getInt32(1)));
  left->addIncoming(accessor->getArg(2), entry);
  left->addIncoming(rest, loop);
  build.CreateCondBr(build.CreateIsNull(rest), done, loop);
  return accessor;
}

}  // namespace

Value* lane_by_lane(Instruction& instruction, Values& values, Value* mask) {
  return LaneByLane(values).in_loop(instruction, mask);
}

Value* access_each_lane(Instruction& load_or_store, Values& values, Value* mask) {
  return LaneByLane(values).unrolled(load_or_store, mask);
}

Value* access_out_of_line(Instruction& load_or_store, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  Type* type = getLoadStoreType(&load_or_store);
  const bool stores = isa<StoreInst>(load_or_store);
  Value* pointers = values.vector(getLoadStorePointerOperand(&load_or_store));
  Value* addresses = build.scratch(pointers->getType(), 1);
  Value* elements = build.scratch(build.wide(type), 0);
  build.CreateStore(pointers, addresses);
  if (stores) build.CreateStore(values.vector(load_or_store.getOperand(0)), elements);
  build.CreateCall(shared_accessor(build.function, type, stores),
                   {addresses, elements, build.CreateZExt(build.bits(mask), build.getInt32Ty())});
  return stores ? nullptr : build.CreateFreeze(build.CreateLoad(build.wide(type), elements));
}

}  // namespace jitrun::simd
