// An array whose accesses all have one size is interleaved: element k of every lane, then element
// k + 1. The same index in all lanes is then one vector access. Anything else, and above all a
// variable whose address escapes, keeps its layout, with one lane's copy after another.
#include "targets/cpu/compile/simd/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace jitrun::simd {
namespace {

constexpr StringLiteral interleaved_tag = "jitrun.interleaved";
constexpr Align vector_alignment = Align::Constant<64>();

struct Uses {
  SmallVector<Use*> accesses;
  SmallVector<Use*> blocks;  // Of memset and memcpy.
  bool escapes = false;
};

void collect(Value& pointer, Uses& found) {
  for (Use& use : pointer.uses()) {
    User* user = use.getUser();
    if (isa<GetElementPtrInst>(user)) {
      collect(*user, found);
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      found.accesses.push_back(&use);
    } else if (isa<MemSetInst, MemCpyInst>(user)) {
      found.blocks.push_back(&use);
    } else {
      found.escapes = true;
    }
  }
}

// The type of the elements, if the variable can be interleaved.
Type* element_of(const Uses& uses, const DataLayout& layout) {
  if (uses.escapes || uses.accesses.empty()) return nullptr;
  Type* element = getLoadStoreType(uses.accesses[0]->getUser());
  const std::uint64_t size = layout.getTypeAllocSize(element);
  const auto is_one_element = [&](const Use* use) {
    Type* type = getLoadStoreType(use->getUser());
    return is_element(type) && layout.getTypeSizeInBits(type) == 8 * size &&
           getLoadStoreAlignment(use->getUser()) >= size;
  };
  const auto is_whole_elements = [&](const Use* use) {
    const auto* block = cast<MemIntrinsic>(use->getUser());
    return block->getParamAlign(use->getOperandNo()).valueOrOne() >= size &&
           computeKnownBits(block->getLength(), layout).countMinTrailingZeros() >= Log2_64(size);
  };
  const bool suits = isPowerOf2_64(size) && size <= 8 && all_of(uses.accesses, is_one_element) &&
                     all_of(uses.blocks, is_whole_elements);
  return suits ? element : nullptr;
}

void expand_to_elements(MemIntrinsic& block, std::uint64_t size) {
  IRBuilder<> build(&block);
  Type* element = build.getIntNTy(8 * size);
  Value* count = build.CreateLShr(block.getLength(), Log2_64(size));
  Instruction* if_any =
      SplitBlockAndInsertIfThen(build.CreateIsNotNull(count), block.getIterator(), false);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, if_any->getIterator());
  build.SetInsertPoint(body);

  Value* data = nullptr;
  if (auto* copy = dyn_cast<MemCpyInst>(&block)) {
    data = build.CreateAlignedLoad(element, build.CreateGEP(element, copy->getRawSource(), index),
                                   commonAlignment(copy->getSourceAlign().valueOrOne(), size));
  } else {
    data = build.CreateMul(build.CreateZExt(cast<MemSetInst>(block).getValue(), element),
                           build.getInt(APInt::getSplat(8 * size, APInt(8, 1))));
  }
  build.CreateAlignedStore(data, build.CreateGEP(element, block.getRawDest(), index),
                           commonAlignment(block.getDestAlign().valueOrOne(), size));
  block.eraseFromParent();
}

Value* offset_in_variable(IRBuilder<>& build, Value* pointer, const DataLayout& layout) {
  auto* address = dyn_cast<GetElementPtrInst>(pointer);
  if (address == nullptr) return build.getInt64(0);
  return build.CreateAdd(offset_in_variable(build, address->getPointerOperand(), layout),
                         emitGEPOffset(&build, layout, address, /*NoAssumptions=*/true));
}

void interleave(AllocaInst& variable, const Uses& uses, std::uint64_t size, Value* own_start,
                Value* lanes) {
  SmallSetVector<MemIntrinsic*, 4> blocks;
  for (const Use* use : uses.blocks) blocks.insert(cast<MemIntrinsic>(use->getUser()));
  for (MemIntrinsic* block : blocks) expand_to_elements(*block, size);

  Uses expanded;
  collect(variable, expanded);
  for (Use* use : expanded.accesses) {
    auto* access = cast<Instruction>(use->getUser());
    IRBuilder<> build(access);
    Value* offset = offset_in_variable(build, *use, variable.getDataLayout());
    use->set(build.CreatePtrAdd(own_start, build.CreateMul(offset, lanes)));
    setLoadStoreAlignment(access, Align(size));
    access->setMetadata(interleaved_tag, MDNode::get(access->getContext(), {}));
    // A gang rewrites the inactive lanes' elements, which may be of another type for now.
    access->setMetadata(LLVMContext::MD_tbaa, nullptr);
  }
}

}  // namespace

std::uint64_t separate_private_memory(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (is_hint(instruction)) instruction.eraseFromParent();
  }

  const DataLayout& layout = function.getDataLayout();
  std::uint64_t total = 0;
  for (AllocaInst* variable : variables) {
    Uses uses;
    collect(*variable, uses);
    Type* element = element_of(uses, layout);
    const std::uint64_t bytes =
        alignTo(*variable->getAllocationSize(layout), std::max(variable->getAlign(), Align(8)));
    const std::uint64_t spacing = element != nullptr ? layout.getTypeAllocSize(element) : bytes;
    total += bytes;

    IRBuilder<> build(&function.getEntryBlock().front());
    Value* lanes = call_primitive(build, Primitive::lanes);
    AllocaInst* all = build.CreateAlloca(ArrayType::get(build.getInt8Ty(), bytes), lanes);
    all->setAlignment(std::max(variable->getAlign(), vector_alignment));
    Value* own_start = build.CreatePtrAdd(
        all, build.CreateMul(call_primitive(build, Primitive::lane), build.getInt64(spacing)));
    if (element != nullptr) interleave(*variable, uses, spacing, own_start, lanes);
    variable->replaceAllUsesWith(own_start);
    variable->eraseFromParent();
  }
  return total;
}

bool is_interleaved(const Instruction& access) { return access.hasMetadata(interleaved_tag); }

}  // namespace jitrun::simd
