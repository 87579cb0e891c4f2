#include "frontend/loops/bool_reads.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

bool may_be_bool_element(const Expr& place) {
  if (!place.getType()->isBooleanType() || place.getType().isVolatileQualified()) return false;
  const Expr* plain = place.IgnoreParens();
  // What a range-based loop does with its iterator has no text.
  const auto* unary = dyn_cast<UnaryOperator>(plain);
  const Expr* operand = unary != nullptr ? unary->getSubExpr() : nullptr;
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(plain)) operand = call->getArg(0);
  if (const ValueDecl* iterator = named_variable(operand); iterator && iterator->isImplicit())
    return false;
  if (const auto* name = dyn_cast<DeclRefExpr>(plain))
    return name->getDecl()->getType()->isReferenceType();
  if (const auto* member = dyn_cast<MemberExpr>(plain))
    return member->getMemberDecl()->getType()->isReferenceType();
  return isa<ArraySubscriptExpr, CallExpr, UnaryOperator, ConditionalOperator, ExplicitCastExpr>(
             plain) &&
         !plain->refersToBitField();
}

}  // namespace

std::vector<BoolRead> find_bool_reads(ArrayRef<const FunctionDecl*> functions) {
  std::vector<BoolRead> reads;
  const auto collect = [&](const Stmt& code) {
    const auto* conversion = dyn_cast<ImplicitCastExpr>(&code);
    const auto* update = dyn_cast<CompoundAssignOperator>(&code);
    const bool loads = conversion != nullptr && conversion->getCastKind() == CK_LValueToRValue;
    const Expr* place = loads ? conversion->getSubExpr() : update ? update->getLHS() : nullptr;
    if (place != nullptr && may_be_bool_element(*place)) reads.push_back({place, !loads});
    return true;
  };
  for (const FunctionDecl* function : functions) {
    if (is_ours(*function) || function->isDefaulted() || function->isImplicit()) continue;
    for (const Stmt* code : code_of(*function)) walk(code, collect);
  }
  return reads;
}

}  // namespace jitrun::frontend
