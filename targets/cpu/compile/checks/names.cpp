// What the source calls an array, from the debug information.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Operator.h>

#include "targets/cpu/compile/checks/instrument.h"
#include "targets/cpu/compile/grid/shared_memory.h"
#include "targets/llvm/debug_info.h"

namespace jitrun::cpu {
namespace {

using namespace llvm;
using codegen::is_users_file;

// A variable that lives at `address` comes before any that only points there.
SmallVector<DbgVariableRecord*> records_of(Value& address) {
  SmallVector<DbgVariableRecord*> records;
  findDbgUsers(&address, records);
  std::ranges::partition(records, &DbgVariableRecord::isDbgDeclare);
  return records;
}

// The struct that `type` is, or points to.
const DICompositeType* struct_of(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) type = derived->getBaseType();
  return dyn_cast_or_null<DICompositeType>(type);
}

// The innermost member of the user's that holds the bit at `offset`.
std::string member_at(const DIType* object, std::uint64_t offset) {
  const DICompositeType* type = struct_of(object);
  if (type == nullptr || !is_users_file(type->getFilename())) return {};
  for (const DINode* element : type->getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (member == nullptr || member->getTag() != dwarf::DW_TAG_member) continue;
    const std::uint64_t within = offset - member->getOffsetInBits();
    if (within >= member->getSizeInBits()) continue;
    const std::string inner = member_at(member, within);
    return inner.empty() ? member->getName().str() : inner;
  }
  return {};
}

// Empty unless `object` is `this` in the user's code. A lambda's members are its captures.
std::string member_name(Value& object, std::uint64_t offset) {
  for (const DbgVariableRecord* record : records_of(object)) {
    const DILocalVariable* variable = record->getVariable();
    if (!variable->isObjectPointer()) continue;
    if (std::string name = member_at(variable->getType(), 8 * offset); !name.empty()) return name;
  }
  return {};
}

}  // namespace

std::string name_of_variable(Value& address) {
  const GlobalVariable* shared = shared_variable(address);
  if (const auto* global = shared != nullptr ? shared : dyn_cast<GlobalVariable>(&address))
    return plain_name(*global);
  for (const DbgVariableRecord* record : records_of(address)) {
    const DILocalVariable* variable = record->getVariable();
    if (!variable->isArtificial() && is_users_file(variable->getFilename()))
      return variable->getName().str();
  }
  return {};
}

std::string name_of_part(Value& array, const DataLayout& layout) {
  APInt offset(64, 0);
  for (Value* address = &array;;) {
    std::string name = member_name(*address, offset.getZExtValue());
    if (name.empty() && offset.isZero()) name = name_of_variable(*address);
    auto* step = dyn_cast<GEPOperator>(address);
    if (!name.empty() || step == nullptr) return name;
    // A row goes by the name of its array.
    if (!step->getSourceElementType()->isArrayTy() &&
        !step->accumulateConstantOffset(layout, offset))
      return {};
    address = step->getPointerOperand();
  }
}

}  // namespace jitrun::cpu
