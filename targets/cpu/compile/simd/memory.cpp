#include "targets/cpu/compile/simd/memory.h"

#include <llvm/Analysis/VectorUtils.h>
#include <map>

#include "targets/cpu/compile/simd/lane_by_lane.h"
#include "targets/cpu/compile/simd/private_memory.h"

namespace jitrun::simd {
namespace {

constexpr StringLiteral compact_tag = "jitrun.compact";
// Code is measured here in accesses by one lane. The most takes about a second to compile.
constexpr unsigned most_access_code = 1536;
constexpr unsigned code_of_lane_loop = 12;

bool can_gather(Type* type, const Isa& isa) { return packed_size(type) >= 4 && isa.has_gather(); }

// How much of the code for a load or store the compact form would save.
unsigned avoidable_code(const Instruction& access, const Shapes& shapes, const Isa& isa) {
  const Access kind = access_of(access, shapes);
  if (kind == Access::lane_by_lane) return 0;
  const bool is_likely = shapes[getLoadStorePointerOperand(&access)].kind == Shape::likely;
  const unsigned fallback = is_likely ? code_of_lane_loop : 0;
  const bool goes_by_lane = kind == Access::scattered ||
                            (kind == Access::strided && short_step(access, shapes, isa) == 0);
  if (!goes_by_lane) return fallback;
  return can_gather(getLoadStoreType(&access), isa) ? 0 : shapes.lanes() + fallback;
}

class Accessor {
 public:
  Accessor(Instruction& access, Values& values, Value* mask)
      : access_(access),
        values_(values),
        build_(values.build),
        mask_(mask),
        pointer_(getLoadStorePointerOperand(&access)),
        type_(getLoadStoreType(&access)),
        alignment_(commonAlignment(getLoadStoreAlignment(&access), packed_size(type_))),
        data_(isa<StoreInst>(access) ? access.getOperand(0) : nullptr) {}

  Value* emit() {
    switch (access_of(access_, values_.shapes)) {
      case Access::one_address: return if_regular(true, [&] { return at_one_address(); });
      case Access::consecutive: return in_one_piece(false);
      case Access::reversed: return in_one_piece(true);
      case Access::strided:
        if (const unsigned step = short_step(access_, values_.shapes, build_.isa))
          return if_regular(true, [&] { return with_gaps(step); });
        [[fallthrough]];
      case Access::scattered: return scattered();
      case Access::lane_by_lane: break;
    }
    return lane_by_lane(access_, values_, mask_);
  }

 private:
  Value* if_regular(bool takes_any_mask, function_ref<Value*()> emit) {
    Value* suits = values_.is_regular(pointer_);
    if (!takes_any_mask && !GangBuilder::is_full(mask_))
      suits = build_.CreateAnd(build_.all(mask_), suits);
    return build_.either(suits, emit, [&] {
      return is_compact() ? scattered() : lane_by_lane(access_, values_, mask_);
    });
  }

  bool is_compact() const { return access_.hasMetadata(compact_tag); }

  Instruction* tagged(Instruction* access) const {
    access->copyMetadata(access_, {LLVMContext::MD_tbaa});
    return access;
  }
  Value* load(Type* type, Value* pointer) {
    return tagged(build_.CreateAlignedLoad(type, pointer, alignment_));
  }
  Value* store(Value* data, Value* pointer) {
    return tagged(build_.CreateAlignedStore(data, pointer, alignment_));
  }

  // Of several stores to one address, the last lane's stays, as in a serial loop.
  Value* at_one_address() {
    Value* pointer = values_.scalar(pointer_);
    if (data_ == nullptr) return build_.splat(load(type_, pointer));
    return store(values_.in_lane(data_, build_.last_lane(mask_)), pointer);
  }

  Value* in_one_piece(bool backwards) {
    const std::int64_t size = packed_size(type_);
    const bool is_private = is_interleaved(access_);
    const bool can_mask = is_private || build_.isa.has_masked_access(size);
    return if_regular(can_mask, [&]() -> Value* {
      const auto ordered = [&](Value* v) { return backwards ? build_.CreateVectorReverse(v) : v; };
      Value* start = values_.scalar(pointer_);
      if (backwards)
        start = build_.CreatePtrAdd(start, build_.getInt64(-size * (build_.lanes - 1)));
      Value* mask = can_mask ? ordered(mask_) : build_.all_lanes();
      return data_ == nullptr
                 ? ordered(load_piece(start, mask, is_private))
                 : store_piece(ordered(values_.vector(data_)), start, mask, is_private);
    });
  }

  Value* load_piece(Value* start, Value* mask, bool is_private) {
    Type* type = build_.wide(type_);
    if (is_private || GangBuilder::is_full(mask)) return load(type, start);
    return tagged(
        build_.CreateMaskedLoad(type, start, alignment_, mask, Constant::getNullValue(type)));
  }

  Value* store_piece(Value* data, Value* start, Value* mask, bool is_private) {
    if (GangBuilder::is_full(mask)) return store(data, start);
    if (is_private) return store(build_.blend(mask, data, load(data->getType(), start)), start);
    const auto masked = [&] {
      return tagged(build_.CreateMaskedStore(data, start, alignment_, mask));
    };
    if (build_.isa.has_mask_registers()) return masked();
    // AVX2's masked store takes some processors 40 cycles.
    return build_.either(build_.all(mask), [&] { return store(data, start); }, masked);
  }

  // One access to the whole stretch, under a mask that leaves out the elements between the lanes'.
  Value* with_gaps(unsigned step) {
    const unsigned lanes = build_.lanes;
    const auto spread = [&](Value* vector, Value* filler) {
      SmallVector<int> sources(lanes * step, lanes);
      for (unsigned lane = 0; lane < lanes; ++lane) sources[lane * step] = lane;
      return build_.CreateShuffleVector(vector, filler, sources);
    };
    Value* mask = spread(mask_, Constant::getNullValue(mask_->getType()));
    Value* start = values_.scalar(pointer_);
    if (data_ != nullptr) {
      Value* data = values_.vector(data_);
      return tagged(build_.CreateMaskedStore(spread(data, data), start, alignment_, mask));
    }
    Type* stretch = FixedVectorType::get(type_, lanes * step);
    return build_.CreateShuffleVector(
        tagged(build_.CreateMaskedLoad(stretch, start, alignment_, mask,
                                       Constant::getNullValue(stretch))),
        createStrideMask(0, step, lanes));
  }

  Value* scattered() {
    if (!can_gather(type_, build_.isa)) {
      if (is_compact()) return access_out_of_line(access_, values_, mask_);
      return if_regular(true, [&] { return access_each_lane(access_, values_, mask_); });
    }
    Value* pointers = values_.vector(pointer_);
    Type* type = build_.wide(type_);
    return tagged(data_ == nullptr ? build_.CreateMaskedGather(type, pointers, alignment_, mask_,
                                                               Constant::getNullValue(type))
                                   : build_.CreateMaskedScatter(values_.vector(data_), pointers,
                                                                alignment_, mask_));
  }

  Instruction& access_;
  Values& values_;
  GangBuilder& build_;
  Value* mask_;
  Value* pointer_;
  Type* type_;
  Align alignment_;
  Value* data_;  // Null for a load.
};

}  // namespace

// A volatile access needs nothing special: a gang keeps its lanes in step, and never polls.
Access access_of(const Instruction& load_or_store, const Shapes& shapes) {
  const std::int64_t size = packed_size(getLoadStoreType(&load_or_store));
  if (size == 0 || load_or_store.isAtomic()) return Access::lane_by_lane;
  const Shape address = shapes[getLoadStorePointerOperand(&load_or_store)];
  if (!address.is_strided()) return Access::scattered;
  if (address.stride == 0) return Access::one_address;
  if (address.stride == size) return Access::consecutive;
  return address.stride == -size ? Access::reversed : Access::strided;
}

unsigned short_step(const Instruction& load_or_store, const Shapes& shapes, const Isa& isa) {
  if (!isa.has_mask_registers() || access_of(load_or_store, shapes) != Access::strided) return 0;
  const std::int64_t size = packed_size(getLoadStoreType(&load_or_store));
  const std::int64_t stride = shapes[getLoadStorePointerOperand(&load_or_store)].stride;
  return stride > 0 && stride <= 4 * size && stride % size == 0 ? stride / size : 0;
}

void limit_access_code(const Flow& flow, const Shapes& shapes, const Isa& isa) {
  std::map<unsigned, SmallVector<Instruction*>, std::greater<>> by_depth;
  for (const Flow::Node& node : flow) {
    for (Instruction& access : *node.block) {
      if (llvm::isa<LoadInst, StoreInst>(access) && avoidable_code(access, shapes, isa) != 0)
        by_depth[flow.loops.getLoopDepth(node.block)].push_back(&access);
    }
  }
  unsigned code = 0;
  for (const auto& accesses : make_second_range(by_depth)) {
    for (const Instruction* access : accesses) code += avoidable_code(*access, shapes, isa);
    if (code <= most_access_code) continue;
    for (Instruction* access : accesses)
      access->setMetadata(compact_tag, MDNode::get(access->getContext(), {}));
  }
}

Value* widen_load(LoadInst& load, Values& values, Value* mask) {
  return Accessor(load, values, mask).emit();
}

void widen_store(StoreInst& store, Values& values, Value* mask) {
  Accessor(store, values, mask).emit();
}

bool combines(const AtomicRMWInst& update, const Shapes& shapes) {
  return update.use_empty() && shapes[update.getPointerOperand()].is_uniform() &&
         packed_size(update.getType()) >= 4 && is_element(update.getType()) &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::FAdd},
                      update.getOperation());
}

Value* widen_atomic(AtomicRMWInst& update, Values& values, Value* mask) {
  if (!combines(update, values.shapes)) return lane_by_lane(update, values, mask);
  GangBuilder& build = values.build;
  Type* type = update.getType();
  Value* zero = type->isIntegerTy() ? ConstantInt::get(type, 0) : ConstantFP::getNegativeZero(type);
  Value* terms = build.blend(mask, values.vector(update.getValOperand()), build.splat(zero));
  Value* sum =
      type->isIntegerTy() ? build.CreateAddReduce(terms) : build.CreateFAddReduce(zero, terms);
  if (!type->isIntegerTy()) cast<Instruction>(sum)->setHasAllowReassoc(true);
  values.copy(update, [&](Use& operand) {
    return operand.getOperandNo() == 0 ? values.scalar(operand) : sum;
  });
  return nullptr;
}

}  // namespace jitrun::simd
