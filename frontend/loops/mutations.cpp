#include "frontend/loops/mutations.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Uses = llvm::DenseMap<const Expr*, Mutation>;

// Notes that the object which `place` is, or is a part of, is used only in this way.
void note(Uses& uses, const Expr* place, Mutation use) {
  place = place->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(place); member && !member->isArrow()) {
    note(uses, member->getBase(), use == Mutation::none ? use : Mutation::any);
  } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(place)) {
    const Expr* base = element->getBase()->IgnoreParenImpCasts();
    if (base->getType()->isArrayType() && use == Mutation::none) note(uses, base, use);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(place)) {
    note(uses, choice->getTrueExpr(), use);
    note(uses, choice->getFalseExpr(), use);
  } else {
    uses.try_emplace(place, use);
  }
}

void note_operands(Uses& uses, const Stmt& code) {
  if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&code)) {
    const bool reads = conversion->getCastKind() == CK_LValueToRValue ||
                       (conversion->isGLValue() && conversion->getType().isConstQualified());
    if (reads) note(uses, conversion->getSubExpr()->IgnoreImpCasts(), Mutation::none);
  } else if (const auto* unary = dyn_cast<UnaryOperator>(&code)) {
    if (unary->isIncrementDecrementOp()) note(uses, unary->getSubExpr(), Mutation::stepped);
  } else if (const auto* update = dyn_cast<CompoundAssignOperator>(&code)) {
    note(uses, update->getLHS(), Mutation::stepped);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(&code)) {
    // Its body, which names the same variables, says what becomes of them.
    for (const auto& [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
      if (value != nullptr && !lambda->isInitCapture(&capture)) note(uses, value, Mutation::none);
    }
  }
}

}  // namespace

Mutation Mutations::within(const Stmt& code, const ValueDecl& variable) {
  const auto [known, is_new] = known_.try_emplace(&code);
  Table& table = known->second;
  if (is_new) {
    Uses uses;
    walk(&code, [&](const Stmt& part) {
      note_operands(uses, part);
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      if (name != nullptr && !name->getType().isConstant(variable.getASTContext())) {
        Mutation& worst = table[name->getDecl()];
        worst = std::max(worst, uses.lookup_or(name, Mutation::any));
      }
      return !isa<Expr>(part) || !is_inert(cast<Expr>(part));
    });
  }
  return table.lookup(&variable);
}

Mutation Mutations::of(const VarDecl& variable) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  if (function == nullptr || !function->hasBody()) return Mutation::any;
  Mutation worst = Mutation::none;
  for (const Stmt* code : code_of(*function)) worst = std::max(worst, within(*code, variable));
  return worst;
}

}  // namespace jitrun::frontend
