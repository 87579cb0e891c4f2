#include "frontend/clang/constant_divisors.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>

namespace jitrun::frontend {
namespace {

using namespace clang;

class DivisorHider final : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  explicit DivisorHider(ASTContext& context) : context_(context) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) TraverseDecl(declaration);
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}  // The prelude's.

  // `({ 0; })` has the same value, but reaches the IR through memory.
  bool VisitBinaryOperator(BinaryOperator* operation) override {
    Expr* divisor = operation->getRHS();
    Expr::EvalResult value;
    if ((operation->getOpcode() != BO_Div && operation->getOpcode() != BO_Rem) ||
        operation->isInstantiationDependent() || !divisor->EvaluateAsInt(value, context_) ||
        !(value.Val.getInt().isZero() || value.Val.getInt().isAllOnes())) {
      return true;
    }
    const SourceLocation place = divisor->getExprLoc();
    CompoundStmt* block = CompoundStmt::Create(context_, {divisor}, {}, place, place);
    operation->setRHS(new (context_) StmtExpr(block, divisor->getType(), place, place, 0));
    return true;
  }

 private:
  ASTContext& context_;
};

}  // namespace

std::unique_ptr<ASTConsumer> make_divisor_hider(ASTContext& context) {
  return std::make_unique<DivisorHider>(context);
}

}  // namespace jitrun::frontend
