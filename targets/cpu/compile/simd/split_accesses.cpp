#include "targets/cpu/compile/simd/split_accesses.h"

#include <llvm/Analysis/VectorUtils.h>

namespace jitrun::simd {
namespace {

void split(Instruction& access, FixedVectorType& type, const Isa& isa) {
  IRBuilder<> build(&access);
  const std::int64_t size = packed_size(type.getElementType());
  const unsigned width = isa.vector_bytes / size;
  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < type.getNumElements(); first += width) {
    Value* address =
        build.CreatePtrAdd(getLoadStorePointerOperand(&access), build.getInt64(first * size));
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), first * size);
    if (llvm::isa<LoadInst>(access)) {
      Type* piece = FixedVectorType::get(type.getElementType(), width);
      pieces.push_back(build.CreateAlignedLoad(piece, address, alignment));
    } else {
      Value* piece =
          build.CreateShuffleVector(access.getOperand(0), createSequentialMask(first, width, 0));
      build.CreateAlignedStore(piece, address, alignment);
    }
  }
  if (!pieces.empty()) access.replaceAllUsesWith(concatenateVectors(build, pieces));
  access.eraseFromParent();
}

}  // namespace

void split_accesses(Function& function, const Isa& isa) {
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    if (!llvm::isa<LoadInst, StoreInst>(access) || access.isVolatile()) continue;
    auto* type = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
    if (type == nullptr) continue;
    const std::uint64_t bytes = type->getNumElements() * packed_size(type->getElementType());
    if (bytes > isa.vector_bytes && bytes % isa.vector_bytes == 0) split(access, *type, isa);
  }
}

}  // namespace jitrun::simd
