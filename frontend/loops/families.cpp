#include "frontend/loops/families.h"

namespace jitrun::frontend {
namespace {

MemoryAccess without_subscripts(MemoryAccess access) {
  llvm::fill(access.place.subscripts, Polynomial());
  return access;
}

bool are_related(const MemoryAccess& a, const MemoryAccess& b) {
  return a.mode == b.mode && a.in_header == b.in_header && a.place == b.place &&
         a.inner_loops == b.inner_loops;
}

// A subscript that takes every value that the members' do on `axis`. Each factor on which they
// disagree becomes the index of a new loop, which is put around the envelope's own.
Polynomial enclose(Family& family, std::size_t axis) {
  const auto subscripts = llvm::map_range(
      family.members, [&](auto* member) -> auto& { return member->place.subscripts[axis]; });
  std::map<Polynomial::Monomial, std::vector<std::int64_t>> factors_of;
  for (const Polynomial& subscript : subscripts) {
    if (!subscript.known()) return {};
    for (const auto& [monomial, factor] : subscript.terms()) factors_of[monomial].push_back(factor);
  }

  std::vector<IndexRange>& loops = family.envelope.inner_loops;
  Polynomial sum(0);
  for (auto& [monomial, factors] : factors_of) {
    factors.resize(family.members.size());  // A member that lacks the term has a factor of 0.
    const auto [least, greatest] = std::ranges::minmax(factors);
    Polynomial term(least);
    if (least != greatest) {
      term = Polynomial::index(-1 - static_cast<int>(loops.size()));  // No real one is negative.
      loops.insert(loops.begin(), {term.symbol(), least, greatest, 1});
    }
    for (const std::string& symbol : monomial) term = term * Polynomial::of(symbol);
    sum = sum + term;
  }
  return sum;
}

}  // namespace

Families::Families(llvm::ArrayRef<const MemoryAccess*> accesses) {
  for (const MemoryAccess* access : accesses) {
    MemoryAccess pattern = without_subscripts(*access);
    auto family = llvm::find_if(
        families_, [&](const Family& known) { return are_related(known.envelope, pattern); });
    if (family == families_.end()) {
      family = families_.insert(family, {{}, std::move(pattern)});
      leaders_.push_back(access);
    }
    family->members.push_back(access);
    family_of_[access] = &*family;
  }
  for (Family& family : families_) {
    for (auto [axis, subscript] : llvm::enumerate(family.envelope.place.subscripts))
      subscript = enclose(family, axis);
  }
}

}  // namespace jitrun::frontend
