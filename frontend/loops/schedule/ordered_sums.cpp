#include "frontend/loops/schedule/ordered_sums.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr std::size_t most_sums = 4;

std::optional<OrderedSum> match(const Stmt& statement, const MemoryAccess& update) {
  const auto* expression = dyn_cast<Expr>(&statement);
  const auto* step = expression != nullptr ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
  if (step == nullptr || bare(step->getLHS()) != bare(update.expression)) return std::nullopt;
  if (const auto* compound = dyn_cast<CompoundAssignOperator>(step))
    return OrderedSum{step->getLHS(), nullptr, compound->getComputationResultType()};
  const auto* sum = dyn_cast<BinaryOperator>(step->getRHS()->IgnoreParenImpCasts());
  if (sum == nullptr || update.old_value == nullptr) return std::nullopt;
  for (const Expr* operand : {sum->getLHS(), sum->getRHS()}) {
    if (operand->IgnoreParenImpCasts() == update.old_value->IgnoreParenImpCasts())
      return OrderedSum{step->getLHS(), operand, sum->getType()};
  }
  return std::nullopt;
}

// Whether the text means the same element before the loop as in each iteration.
bool is_fixed(const OrderedSum& sum, const AccessPath& place, const Effects& effects) {
  bool suits = place.kind == AccessPath::Kind::memory && !place.irregular &&
               !place.subscripts.empty() &&
               llvm::all_of(place.subscripts, std::mem_fn(&Polynomial::is_invariant));
  walk(sum.target, [&](const Stmt& part) {
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    return suits &= (name == nullptr || !effects.locals.contains(name->getDecl())) &&
                    !(isa<Expr>(part) && cast<Expr>(part).getType()->isBooleanType());
  });
  return suits && !sum.target->refersToBitField();
}

bool surely_differ(const AccessPath& a, const AccessPath& b) {
  return a.flat == b.flat && a.subscripts.size() == b.subscripts.size() &&
         llvm::any_of(llvm::zip(a.subscripts, b.subscripts), [](const auto& pair) {
           return (std::get<0>(pair) - std::get<1>(pair)).constant().value_or(0) != 0;
         });
}

}  // namespace

std::vector<OrderedSum> take_ordered_sums(const CountedLoop& loop, Effects& effects) {
  std::vector<OrderedSum> sums;
  std::vector<MemoryAccess*> updates;
  for (const Stmt* statement : statements_of(*loop.body)) {
    bool may_skip_the_rest = false;
    walk(statement,
         [&](const Stmt& part) { return !(may_skip_the_rest |= isa<ContinueStmt>(part)); });
    if (may_skip_the_rest) break;
    for (MemoryAccess& access : effects.accesses) {
      if (access.mode != MemoryAccess::Mode::update || access.fold.op != Operator::add) continue;
      const std::optional<OrderedSum> sum = match(*statement, access);
      if (sum && is_fixed(*sum, access.place, effects) && !mentions(sum->target, loop.index) &&
          is_machine_number(sum->term) && is_machine_number(sum->target->getType())) {
        sums.push_back(*sum);
        updates.push_back(&access);
      }
    }
  }
  const auto is_alone = [&](const MemoryAccess* update) {
    return llvm::all_of(effects.accesses, [&](const MemoryAccess& other) {
      return &other == update || other.place.kind != AccessPath::Kind::memory ||
             other.place.root != update->place.root ||
             (llvm::is_contained(updates, &other) && surely_differ(other.place, update->place));
    });
  };
  if (sums.size() > most_sums || !llvm::all_of(updates, is_alone)) return {};
  for (MemoryAccess* update : updates) {
    update->place.subscripts.assign(updates[0]->place.subscripts.size(), 0);
    update->place.subscripts[0] = Polynomial::of(effects.range.symbol);
  }
  return sums;
}

}  // namespace jitrun::frontend
