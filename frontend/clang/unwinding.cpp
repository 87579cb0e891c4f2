#include "frontend/clang/unwinding.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/MultiplexConsumer.h>

#include "frontend/clang/ast.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

struct Definitions final : DynamicRecursiveASTVisitor {
  Definitions() { ShouldVisitTemplateInstantiations = true; }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isTemplated() &&
        !is_ours(*function)) {
      functions.insert(function);
      has_cleanups |= isa<CXXDestructorDecl>(function) && !function->isTrivial();
    }
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr* lambda) override {
    const FunctionTemplateDecl* generic = lambda->getDependentCallOperator();
    if (generic == nullptr) return VisitFunctionDecl(lambda->getCallOperator());
    return llvm::all_of(generic->specializations(),
                        [&](FunctionDecl* f) { return TraverseDecl(f); });
  }
  bool VisitVarDecl(VarDecl* variable) override {
    has_cleanups |= variable->hasAttr<CleanupAttr>();
    return true;
  }

  llvm::SetVector<FunctionDecl*> functions;
  bool has_cleanups = false;
};

bool may_be_checked(const Stmt& code) {
  if (const auto* unary = dyn_cast<UnaryOperator>(&code)) return unary->getOpcode() == UO_Deref;
  if (const auto* binary = dyn_cast<BinaryOperator>(&code))
    return llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, binary->getOpcode());
  if (const auto* member = dyn_cast<MemberExpr>(&code))
    return member->isArrow() && isa<FieldDecl>(member->getMemberDecl());
  if (const auto* call = dyn_cast<CallExpr>(&code))
    return call->getDirectCallee() != nullptr && is_ours(*call->getDirectCallee());
  return isa<ArraySubscriptExpr>(code);
}

// Turns `a[i]` into `(__jitrun_may_fail(), a[i])`.
class CheckMarker {
 public:
  explicit CheckMarker(ASTContext& context)
      : context_(context),
        marker_(*context.getTranslationUnitDecl()
                     ->lookup(&context.Idents.get("__jitrun_may_fail"))
                     .find_first<FunctionDecl>()) {}

  void mark(Stmt& code) {
    if (isa<LambdaExpr, ConstantExpr>(code) || !seen_.insert(&code).second) return;
    for (Stmt*& child : code.children()) {
      if (child == nullptr) continue;
      mark(*child);
      auto* operand = dyn_cast<Expr>(child);
      if (operand != nullptr && may_be_checked(*operand) &&
          operand->getObjectKind() == OK_Ordinary && !operand->getType()->isFunctionType()) {
        child = after_marker(*operand);
      }
    }
  }

 private:
  Expr* after_marker(Expr& operand) {
    const SourceLocation place = operand.getExprLoc();
    Expr* name =
        DeclRefExpr::Create(context_, {}, {}, &marker_, false, place, marker_.getType(), VK_LValue);
    Expr* address =
        ImplicitCastExpr::Create(context_, context_.getPointerType(marker_.getType()),
                                 CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
    Expr* call = CallExpr::Create(context_, address, {}, context_.VoidTy, VK_PRValue, place, {});
    return BinaryOperator::Create(context_, call, &operand, BO_Comma, operand.getType(),
                                  operand.getValueKind(), OK_Ordinary, place, {});
  }

  ASTContext& context_;
  FunctionDecl& marker_;
  llvm::SmallPtrSet<const Stmt*, 32> seen_;
};

class UnwindingConsumer final : public MultiplexConsumer {
 public:
  UnwindingConsumer(std::vector<std::unique_ptr<ASTConsumer>> consumers, bool has_checks)
      : MultiplexConsumer(std::move(consumers)), has_checks_(has_checks) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    held_.push_back(group);
    return true;
  }

  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getLangOpts().Exceptions && !context.getDiagnostics().hasErrorOccurred())
      allow_unwinding(context);
    for (const DeclGroupRef group : std::exchange(held_, {}))
      MultiplexConsumer::HandleTopLevelDecl(group);
    MultiplexConsumer::HandleTranslationUnit(context);
  }

 private:
  void allow_unwinding(ASTContext& context) const {
    Definitions definitions;
    for (const DeclGroupRef group : std::vector(held_)) {
      for (Decl* declared : group) definitions.TraverseDecl(declared);
    }
    if (!definitions.has_cleanups) return;
    for (FunctionDecl* function : definitions.functions) {
      for (FunctionDecl* declaration : function->redecls())
        declaration->setType(context.getFunctionTypeWithExceptionSpec(declaration->getType(), {}));
    }
    if (!has_checks_) return;
    CheckMarker marker(context);
    for (const FunctionDecl* function : definitions.functions) marker.mark(*function->getBody());
  }

  bool has_checks_;
  std::vector<DeclGroupRef> held_;
};

}  // namespace

std::unique_ptr<ASTConsumer> with_unwinding(std::vector<std::unique_ptr<ASTConsumer>> consumers,
                                            bool has_checks) {
  return std::make_unique<UnwindingConsumer>(std::move(consumers), has_checks);
}

}  // namespace jitrun::frontend
