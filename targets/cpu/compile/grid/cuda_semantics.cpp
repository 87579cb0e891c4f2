#include "targets/cpu/compile/grid/cuda_semantics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/llvm/calls.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

void replace(Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

// Makes a conversion from float to integer saturate, as PTX's cvt does. NaN gives 0, or only the
// top bit set if either type has 64 bits. An 8-bit or 16-bit result is truncated from a 32-bit one.
// We use comparisons because llvm.fptosi.sat does not vectorise.
void saturate(CastInst& cast) {
  Type* from = cast.getSrcTy();
  if (!from->isFloatTy() && !from->isDoubleTy()) return;
  IRBuilder<> build(&cast);
  const bool is_signed = isa<FPToSIInst>(cast);
  const unsigned bits = std::max(32U, cast.getDestTy()->getIntegerBitWidth());
  const APInt least = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  const APInt top =
      from->isFloatTy() && bits == 32 ? APInt::getZero(bits) : APInt::getSignMask(bits);
  const double limit = std::ldexp(1.0, static_cast<int>(bits) - static_cast<int>(is_signed));

  Value* x = cast.getOperand(0);
  Value* result = build.CreateCast(cast.getOpcode(), x, build.getIntNTy(bits));
  result = build.CreateSelect(build.CreateFCmpOGT(x, ConstantFP::get(from, is_signed ? -limit : 0)),
                              result, build.getInt(least));
  result = build.CreateSelect(build.CreateFCmpOGE(x, ConstantFP::get(from, limit)),
                              build.getInt(~least), result);
  if (top != least)
    result = build.CreateSelect(build.CreateFCmpUNO(x, x), build.getInt(top), result);
  replace(cast, build.CreateTrunc(result, cast.getDestTy()));
}

// A GPU shifts all the bits out, where x86 takes the amount modulo the width.
void clamp_shift(BinaryOperator& shift) {
  Value* amount = shift.getOperand(1);
  Type* type = shift.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const auto* known = dyn_cast<ConstantInt>(amount);
  if (known != nullptr && known->getValue().ult(bits)) return;
  IRBuilder<> build(&shift);
  Value* most = ConstantInt::get(type, bits - 1);
  if (shift.getOpcode() == Instruction::AShr) {
    shift.setOperand(1, build.CreateBinaryIntrinsic(Intrinsic::umin, amount, most));
    return;
  }
  Value* shifted = build.CreateBinOp(shift.getOpcode(), shift.getOperand(0), amount);
  replace(shift, build.CreateSelect(build.CreateICmpULE(amount, most), shifted,
                                    Constant::getNullValue(type)));
}

// CUDA's printf returns the number of arguments, where C's counts characters.
void count_arguments(CallInst& print) {
  print.replaceAllUsesWith(ConstantInt::get(print.getType(), print.arg_size() - 1));
}

// A kernel may read floats as float4, because GPU memory is well aligned. The host's need not be.
constexpr Align harmless_alignment = Align::Constant<8>();

void relax_alignment(Instruction& access) {
  const auto relaxed = [](MaybeAlign given) {
    return std::min(given.valueOrOne(), harmless_alignment);
  };
  if (access.isAtomic()) return;
  if (auto* load = dyn_cast<LoadInst>(&access)) load->setAlignment(relaxed(load->getAlign()));
  if (auto* store = dyn_cast<StoreInst>(&access)) store->setAlignment(relaxed(store->getAlign()));
  access.setMetadata(LLVMContext::MD_align, nullptr);
  if (auto* call = dyn_cast<CallInst>(&access)) {
    for (unsigned k = 0; k < call->arg_size(); ++k) {
      if (call->getParamAlign(k).valueOrOne() > harmless_alignment && !call->isByValArgument(k))
        call->removeParamAttr(k, Attribute::Alignment);
    }
    call->removeRetAttr(Attribute::Alignment);
  }
}

void relax_alignment(Function& function) {
  for (Argument& parameter : function.args()) {
    if (parameter.getParamAlign().valueOrOne() > harmless_alignment && !parameter.hasByValAttr())
      parameter.removeAttr(Attribute::Alignment);
  }
  function.removeRetAttr(Attribute::Alignment);
  for (Instruction& instruction : instructions(function)) relax_alignment(instruction);
}

// To LLVM, __restrict__ also says that no other thread writes there while this one waits.
void forget_restrict(Module& module) {
  const auto meets_others = [](const Instruction& i) {
    return suspends(i) || isa<FenceInst>(i) || is_shared_volatile(i);
  };
  for (Function* function : codegen::functions_reaching(module, meets_others)) {
    if (function->getName().starts_with("_ZN6jitrun")) continue;  // Our wrappers keep theirs.
    for (Argument& parameter : function->args()) {
      if (!parameter.hasStructRetAttr()) parameter.removeAttr(Attribute::NoAlias);
    }
  }
}

}  // namespace

void follow_cuda(Module& module) {
  forget_restrict(module);
  for (Function& function : module) {
    relax_alignment(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (isa<FPToSIInst, FPToUIInst>(instruction)) {
        saturate(cast<CastInst>(instruction));
      } else if (instruction.isShift()) {
        clamp_shift(cast<BinaryOperator>(instruction));
      } else if (codegen::callee_name(instruction) == "printf") {
        count_arguments(cast<CallInst>(instruction));
      }
    }
  }
}

}  // namespace jitrun::cpu
