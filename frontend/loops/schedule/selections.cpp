#include "frontend/loops/schedule/selections.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class SelectionFinder {
 public:
  SelectionFinder(const CountedLoop& loop, LoopFacts& facts) : loop_(loop), facts_(facts) {}

  std::optional<Selection> match(const Stmt& code) const {
    if (const auto* branch = dyn_cast<IfStmt>(&code)) return match_branch(*branch);
    const BinaryOperator* step = as_step(code);
    const auto* choice = step ? dyn_cast<ConditionalOperator>(bare(step->getRHS())) : nullptr;
    if (choice == nullptr) return std::nullopt;
    const VarDecl& key = *target_of(*step);
    if (mentions_of(key) != 3) return std::nullopt;
    if (named_variable(choice->getFalseExpr()) == &key)
      return compare(*choice->getCond(), key, *choice->getTrueExpr());
    // A NaN fails the test, and here would replace the key.
    if (named_variable(choice->getTrueExpr()) != &key || !key.getType()->isIntegerType())
      return std::nullopt;
    auto found = compare(*choice->getCond(), key, *choice->getFalseExpr());
    if (found) found->greatest = !found->greatest;
    return found;
  }

 private:
  std::optional<Selection> match_branch(const IfStmt& branch) const {
    if (branch.getElse() != nullptr || branch.hasInitStorage() || branch.hasVarStorage() ||
        branch.isConstexpr() || branch.getCond() == nullptr) {
      return std::nullopt;
    }
    std::optional<Selection> found;
    std::vector<const VarDecl*> companions;
    for (const Stmt* statement : statements_of(*branch.getThen())) {
      const BinaryOperator* step = as_step(*statement);
      if (step == nullptr || !only_reads(*step->getRHS())) return std::nullopt;
      const VarDecl& target = *target_of(*step);
      if (mentions_of(target) == 1) {
        companions.push_back(&target);
        continue;
      }
      if (found || mentions_of(target) != 2) return std::nullopt;
      found = compare(*branch.getCond(), target, *step->getRHS());
      if (!found) return std::nullopt;
    }
    if (found) found->companions = std::move(companions);
    return found;
  }

  // If `test` compares `key` with `value`, in the key's own type.
  std::optional<Selection> compare(const Expr& test, const VarDecl& key, const Expr& value) const {
    const auto* relation = dyn_cast<BinaryOperator>(bare(&test));
    if (relation == nullptr || !relation->isRelationalOp()) return std::nullopt;
    const bool key_leads = named_variable(relation->getLHS()) == &key;
    const Expr* other = bare(key_leads ? relation->getRHS() : relation->getLHS());
    if ((!key_leads && named_variable(relation->getRHS()) != &key) ||
        !is_same_code(*other, *bare(&value), facts_.context) || !only_reads(*other) ||
        !ASTContext::hasSameUnqualifiedType(other->getType(), key.getType())) {
      return std::nullopt;
    }
    const BinaryOperatorKind op = relation->getOpcode();
    return Selection{.test = &test,
                     .key = &key,
                     .companions = {},
                     .greatest = (op == BO_GT || op == BO_GE) != key_leads,
                     .last_wins = op == BO_GE || op == BO_LE};
  }

  static const VarDecl* target_of(const BinaryOperator& step) {
    return dyn_cast_or_null<VarDecl>(named_variable(step.getLHS()));
  }

  // If it assigns to a number that is a local of the function, outside the loop.
  const BinaryOperator* as_step(const Stmt& code) const {
    const auto* expression = dyn_cast<Expr>(&code);
    const auto* step = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
    const VarDecl* target = step && step->getOpcode() == BO_Assign ? target_of(*step) : nullptr;
    const bool suits = target != nullptr && target->hasLocalStorage() &&
                       target->getParentFunctionOrMethod() == &loop_.function() &&
                       is_machine_number(target->getType()) &&
                       !facts_.effects(loop_).locals.contains(target);
    return suits ? step : nullptr;
  }

  bool only_reads(const Expr& value) const {
    return llvm::none_of(facts_.effects(value, loop_.function()).accesses,
                         std::mem_fn(&MemoryAccess::writes));
  }

  int mentions_of(const VarDecl& variable) const {
    int count = 0;
    walk(loop_.loop, [&](const Stmt& part) {
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      count += static_cast<int>(name != nullptr && name->getDecl() == &variable);
      return true;
    });
    return count;
  }

  const CountedLoop& loop_;
  LoopFacts& facts_;
};

}  // namespace

std::vector<Selection> find_selections(const CountedLoop& loop, LoopFacts& facts) {
  const SelectionFinder finder(loop, facts);
  std::vector<Selection> found;
  const std::function<void(const Stmt*)> search = [&](const Stmt* code) {
    if (code == nullptr) return;
    if (auto selection = finder.match(*code)) {
      found.push_back(*std::move(selection));
    } else if (const auto* branch = dyn_cast<IfStmt>(code)) {
      search(branch->getThen());
      search(branch->getElse());
    } else if (const auto* inner = dyn_cast<ForStmt>(code)) {
      search(inner->getBody());
    } else if (isa<CompoundStmt>(code)) {
      llvm::for_each(code->children(), search);
    }
  };
  search(loop.body);
  return found;
}

}  // namespace jitrun::frontend
