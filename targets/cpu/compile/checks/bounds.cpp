// An access must stay within the array that its pointer was derived from, even if it would land in
// another array. Where the IR does not show that array, the runtime finds it from the pointer's
// base.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/cpu/compile/grid/shared_memory.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;

Value* base_of(Value* pointer) {
  while (auto* step = dyn_cast<GEPOperator>(pointer)) pointer = step->getPointerOperand();
  return pointer;
}

const GlobalVariable* global_at(const Value& base) {
  const GlobalVariable* shared = shared_variable(base);
  return shared != nullptr ? shared : dyn_cast<GlobalVariable>(&base);
}

// The type of the variable whose address `base` is, or null. For an array of variable length, the
// type of its elements.
Type* variable_type(const Value& base) {
  if (const auto* local = dyn_cast<AllocaInst>(&base)) return local->getAllocatedType();
  if (const auto* parameter = dyn_cast<Argument>(&base)) return parameter->getParamByValType();
  const GlobalVariable* global = global_at(base);
  return global != nullptr && (!global->isDeclaration() || global->isThreadLocal())
             ? global->getValueType()
             : nullptr;
}

int rank_of(const Type* type) {
  int rank = 0;
  for (; type != nullptr && type->isArrayTy(); type = type->getArrayElementType()) ++rank;
  return rank;
}

std::string describe_axis(GEPOperator& step, const DataLayout& layout) {
  Value& base = *base_of(&step);
  const std::string name = name_of_variable(base);
  if (name.empty()) {
    const std::string part = name_of_part(*step.getPointerOperand(), layout);
    return part.empty() ? "an array" : "'" + part + "'";
  }
  const Type* indexed = step.getSourceElementType();
  const Type* whole = variable_type(base);
  if (whole != nullptr && rank_of(whole) < rank_of(indexed)) return "an array in '" + name + "'";
  if (rank_of(whole) < 2) return "'" + name + "'";
  return "axis " + std::to_string(rank_of(whole) - rank_of(indexed)) + " of '" + name + "'";
}

// a[i][j] is out of bounds if j is, even where the element that it reaches is in `a`.
void check_subscripts(const MemoryAccess& access, LineTable& lines) {
  if (!isa<Constant>(access.size)) return;  // It may be 0.
  SmallVector<GEPOperator*> steps;
  for (auto* step = dyn_cast<GEPOperator>(access.pointer); step != nullptr;
       step = dyn_cast<GEPOperator>(step->getPointerOperand())) {
    // Stop at pointer arithmetic: in `*(&a[n] - 1)`, the subscript `n` is not an error.
    const auto* first = dyn_cast<ConstantInt>(step->getOperand(1));
    if (first == nullptr || !first->isZero()) break;
    steps.push_back(step);
  }
  for (GEPOperator* step : reverse(steps)) {
    // An array of one element at the end of a struct may be a flexible array, so it is not checked.
    const Type* type = step->getSourceElementType();
    if (!type->isArrayTy() || type->getArrayNumElements() < 2 || step->getNumIndices() != 2)
      continue;
    IRBuilder<> build(access.instruction);
    Value* index = build.CreateSExt(step->getOperand(2), build.getInt64Ty());
    Value* extent = build.getInt64(type->getArrayNumElements());
    Value* failed = build.CreateICmpUGE(index, extent);
    if (failed == build.getFalse()) continue;
    codegen::branch_to_failure(build, failed);
    llvm::Module& module = *access.instruction->getModule();
    call_check(build, offsetof(abi::Checks, bad_subscript),
               {codegen::text_constant(module, describe_axis(*step, module.getDataLayout())), index,
                extent, build.getInt32(lines.number_of(*access.instruction))});
  }
}

// Where a pointer comes from: its abi::NamedArray or null, its base address, and the begin and end
// of its bounds.
using Origin = std::array<Value*, 4>;

class AddressChecker {
 public:
  AddressChecker(llvm::Function& function, LineTable& lines) : function_(function), lines_(lines) {}

  // Whether the access lies within a variable. Empty unless its offset and size are constants.
  std::optional<bool> is_within_variable(const MemoryAccess& access) const {
    const DataLayout& layout = function_.getDataLayout();
    APInt offset(64, 0);
    const Value* base = access.pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
    Type* type = variable_type(*base);
    const auto* size = dyn_cast<ConstantInt>(access.size);
    if (type == nullptr || size == nullptr || is_dynamic_shared(*base) ||
        has_variable_length(*base))
      return std::nullopt;
    return !offset.isNegative() &&
           offset.getZExtValue() + size->getZExtValue() <= layout.getTypeAllocSize(type);
  }

  void check(const MemoryAccess& access) {
    const auto [array, base, begin, end] = origin_of(access.pointer);
    IRBuilder<> build(access.instruction);
    Value* address = build.CreatePtrToInt(access.pointer, build.getInt64Ty());
    Value* failed =
        build.CreateOr({build.CreateICmpULT(address, begin), build.CreateICmpUGT(address, end),
                        build.CreateICmpUGT(access.size, build.CreateSub(end, address))});
    codegen::branch_to_failure(build, build.CreateAnd(failed, build.CreateIsNotNull(access.size)));
    call_check(build, offsetof(abi::Checks, bad_address),
               {array, base, end, address, build.getInt32(lines_.number_of(*access.instruction))});
  }

 private:
  static bool is_dynamic_shared(const Value& base) {
    const GlobalVariable* shared = shared_variable(base);
    return shared != nullptr && shared->isDeclaration();
  }

  static bool has_variable_length(const Value& base) {
    const auto* local = dyn_cast<AllocaInst>(&base);
    return local != nullptr && local->isArrayAllocation();
  }

  Origin origin_of(Value* pointer) {
    Value* base = base_of(pointer);
    if (const auto known = origins_.find(base); known != origins_.end()) return known->second;
    if (auto* join = dyn_cast<PHINode>(base)) return origin_of_join(*join);
    auto* definition = dyn_cast<Instruction>(base);
    IRBuilder<> build(definition != nullptr ? &**definition->getInsertionPointAfterDef()
                                            : &function_.getEntryBlock().front());
    Origin origin{};
    if (auto* choice = dyn_cast<SelectInst>(base)) {
      const Origin chosen = origin_of(choice->getTrueValue());
      const Origin other = origin_of(choice->getFalseValue());
      for (std::size_t k = 0; k < origin.size(); ++k)
        origin[k] = build.CreateSelect(choice->getCondition(), chosen[k], other[k]);
    } else if (Type* type = variable_type(*base)) {
      origin = origin_of_variable(build, *base, type);
    } else {
      origin = look_up(build, *base);
    }
    return origins_[base] = origin;
  }

  Origin origin_of_join(PHINode& join) {
    IRBuilder<> build(&join);
    Origin origin{build.CreatePHI(build.getPtrTy(), 2)};
    for (Value*& address : drop_begin(origin)) address = build.CreatePHI(build.getInt64Ty(), 2);
    origins_[&join] = origin;
    for (auto [value, block] : zip(join.incoming_values(), join.blocks())) {
      const Origin incoming = origin_of(value);
      for (std::size_t k = 0; k < origin.size(); ++k)
        cast<PHINode>(origin[k])->addIncoming(incoming[k], block);
    }
    return origin;
  }

  Origin origin_of_variable(IRBuilder<>& build, Value& base, Type* type) const {
    llvm::Module& module = *function_.getParent();
    Value* bytes = build.getInt64(module.getDataLayout().getTypeAllocSize(type));
    if (is_dynamic_shared(base)) {
      bytes = build.CreateZExt(call_primitive(build, primitive::index, build.getInt32Ty(),
                                              {build.getInt32(dynamic_shared_index)}),
                               build.getInt64Ty());
    } else if (has_variable_length(base)) {
      Value* length = cast<AllocaInst>(base).getArraySize();
      bytes = build.CreateMul(bytes, build.CreateZExt(length, build.getInt64Ty()));
    }
    // Not a constant expression, even for a global: place_shared_variables() replaces a
    // `__shared__` variable only where an instruction uses it.
    Value* begin = build.Insert(new PtrToIntInst(&base, build.getInt64Ty()));
    return {codegen::data_constant(module, named_array(module, name_of_variable(base), type)),
            begin, begin, build.CreateAdd(begin, bytes)};
  }

  static Origin look_up(IRBuilder<>& build, Value& base) {
    CallInst* bounds = call_check(build, offsetof(abi::Checks, bounds_of), {&base},
                                  StructType::get(build.getInt64Ty(), build.getInt64Ty()));
    // The answer stays the same throughout a call, so it can move out of loops.
    bounds->setDoesNotAccessMemory();
    bounds->setDoesNotThrow();
    bounds->addFnAttr(Attribute::WillReturn);
    return {ConstantPointerNull::get(build.getPtrTy()),
            build.CreatePtrToInt(&base, build.getInt64Ty()), build.CreateExtractValue(bounds, 0),
            build.CreateExtractValue(bounds, 1)};
  }

  llvm::Function& function_;
  LineTable& lines_;
  DenseMap<Value*, Origin> origins_;
};

}  // namespace

void check_subscripts(llvm::Function& function, LineTable& lines) {
  // Drop `inbounds`, or the optimiser could assume the very thing that is being checked.
  for (Instruction& instruction : instructions(function)) {
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction))
      step->setNoWrapFlags(GEPNoWrapFlags::none());
  }
  AddressChecker addresses(function, lines);
  for (const MemoryAccess& access : users_accesses(function)) {
    check_subscripts(access, lines);
    // Check a constant out-of-bounds access now: SROA, which comes next, would silently delete it.
    if (addresses.is_within_variable(access) == false) addresses.check(access);
  }
}

void check_addresses(llvm::Function& function, LineTable& lines) {
  AddressChecker addresses(function, lines);
  for (const MemoryAccess& access : users_accesses(function)) {
    if (addresses.is_within_variable(access) != true) addresses.check(access);
  }
}

}  // namespace jitrun::cpu
