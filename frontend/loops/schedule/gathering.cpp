#include "frontend/loops/schedule/gathering.h"

namespace jitrun::frontend {

std::map<std::string, Operator> find_gathered_arrays(const ParallelNest& nest, LoopFacts& facts) {
  const Effects& effects = facts.effects(nest.loops[0]);
  std::map<std::string, Operator> gathered;
  if (effects.is_incomplete() || effects.observes_addresses || nest.verdict.in_order) return {};
  for (const Capture& capture : nest.captures) {
    const auto* array = llvm::dyn_cast_or_null<clang::VarDecl>(capture.variable);
    if (array == nullptr || is_pack(array) || capture.address_matters || capture.is_written)
      continue;
    const auto first = llvm::find_if(effects.accesses, [&](const MemoryAccess& access) {
      return access.mode == MemoryAccess::Mode::atomic && access.place.root == Root{array};
    });
    if (first == effects.accesses.end() || !first->fold.op) continue;

    const auto allows = [&](const MemoryAccess& access) {
      const AccessPath& place = access.place;
      if (place.root != first->place.root) return !facts.may_alias(place, first->place);
      if (place.kind == AccessPath::Kind::variable) return !access.writes() && place.by_name;
      return access.mode == MemoryAccess::Mode::atomic && access.fold.op == first->fold.op &&
             place.by_name && !place.irregular;
    };
    const clang::QualType type = array->getType().getNonReferenceType();
    if (first->place.kind == AccessPath::Kind::memory && llvm::all_of(effects.accesses, allows) &&
        is_machine_number(is_ndarray(type) ? element_of(type) : type->getPointeeType())) {
      gathered[array->getNameAsString()] = *first->fold.op;
    }
  }
  return gathered;
}

}  // namespace jitrun::frontend
