#include "frontend/loops/commutativity.h"

#include "frontend/loops/update.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// What a function that does nothing else returns, before any conversion.
const Expr* sole_result(const FunctionDecl& function) {
  const auto* block = dyn_cast_or_null<CompoundStmt>(function.getBody());
  if (block == nullptr || block->size() != 1) return nullptr;
  const auto* exit = dyn_cast<ReturnStmt>(block->body_front());
  if (exit == nullptr || exit->getRetValue() == nullptr) return nullptr;
  const Expr* value = bare(exit->getRetValue());
  const auto* conversion = dyn_cast<ExplicitCastExpr>(value);
  return conversion != nullptr ? bare(conversion->getSubExpr()) : value;
}

bool is_commutative(BinaryOperatorKind kind) {
  return llvm::is_contained({BO_Add, BO_Mul, BO_And, BO_Or, BO_Xor, BO_LAnd, BO_LOr}, kind);
}

bool is_commutative(const FunctionDecl& function) {
  const Expr* result = sole_result(function);
  if (result == nullptr || function.getNumParams() != 2) return false;
  const QualType type = function.getParamDecl(0)->getType().getNonReferenceType();
  const QualType other = function.getParamDecl(1)->getType().getNonReferenceType();
  if (!type->isArithmeticType() || !ASTContext::hasSameUnqualifiedType(type, other)) return false;
  const auto are_the_parameters = [&](const Expr* a, const Expr* b) {
    const std::array<const ValueDecl*, 2> operands{named_variable(a), named_variable(b)};
    return std::ranges::is_permutation(operands, function.parameters());
  };
  if (const auto* binary = dyn_cast<BinaryOperator>(result)) {
    return is_commutative(binary->getOpcode()) &&
           are_the_parameters(binary->getLHS(), binary->getRHS());
  }
  const auto* call = dyn_cast<CallExpr>(result);
  if (call == nullptr || call->getNumArgs() != 2 ||
      !are_the_parameters(call->getArg(0), call->getArg(1))) {
    return false;
  }
  const std::optional<Operator> family = extremum(call->getDirectCallee());
  if (family) {
    // Which of two zeros, or of a NaN and a number, a plain min returns may depend on their order.
    return family >= Operator::nan_minimum || call->getType()->isIntegerType();
  }
  const FunctionDecl* callee = Call(*call).callee;
  // Only a function declared earlier is followed, so that this ends.
  return callee != nullptr && !is_library(*callee) && !isa<CXXMethodDecl>(callee) &&
         function.getASTContext().getSourceManager().isBeforeInTranslationUnit(
             callee->getLocation(), function.getLocation()) &&
         is_commutative(*callee);
}

}  // namespace

std::optional<Completion> prove_commutative(const FunctionDecl& entry) {
  const CallExpr* call = find_question(entry, "commutes");
  if (call == nullptr) return std::nullopt;
  for (const CXXMethodDecl* method : call->getArg(0)->getType()->getAsCXXRecordDecl()->methods()) {
    if (method->getOverloadedOperator() == OO_Call && is_commutative(*method))
      return Completion{call, {1}};
  }
  return std::nullopt;
}

}  // namespace jitrun::frontend
