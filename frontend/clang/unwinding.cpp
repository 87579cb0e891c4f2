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
      if (!is_library(*function)) functions.insert(function);
      has_cleanups |= isa<CXXDestructorDecl>(function) && !function->isTrivial();
    }
    return true;
  }
  // An implicit constructor runs the members' default initialisers.
  bool VisitCXXRecordDecl(CXXRecordDecl* record) override {
    for (CXXMethodDecl* method : record->methods()) {
      if (isa<CXXConstructorDecl>(method) && method->isImplicit()) VisitFunctionDecl(method);
      if (method->isPureVirtual() && !method->isTemplated()) functions.insert(method);
    }
    return true;
  }
  bool VisitCallExpr(CallExpr* call) override {
    if (call->getDirectCallee() == nullptr && !call->isInstantiationDependent())
      indirect_calls.push_back(call);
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
  SmallVector<CallExpr*> indirect_calls;
  bool has_cleanups = false;
};

// A pointer to a function or to a member function, without any `noexcept` in its type.
Expr* as_throwing(Expr& pointer, const ASTContext& context) {
  const QualType callee = pointer.getType()->getPointeeType();
  const auto* prototype = callee.isNull() ? nullptr : callee->getAs<FunctionProtoType>();
  if (prototype == nullptr || !prototype->hasExceptionSpec()) return &pointer;
  const QualType plain = context.getFunctionTypeWithExceptionSpec({prototype, 0}, {});
  const auto* member = pointer.getType()->getAs<MemberPointerType>();
  const QualType type = member != nullptr
                            ? context.getMemberPointerType(plain, member->getQualifier(),
                                                           member->getMostRecentCXXRecordDecl())
                            : context.getPointerType(plain);
  return ImplicitCastExpr::Create(context, type, CK_NoOp, &pointer, nullptr, VK_PRValue, {});
}

void allow_throwing(CallExpr& call, const ASTContext& context) {
  auto* choice = dyn_cast<BinaryOperator>(call.getCallee()->IgnoreParens());
  if (choice != nullptr && choice->isPtrMemOp()) {
    choice->setRHS(as_throwing(*choice->getRHS(), context));
  } else {
    call.setCallee(as_throwing(*call.getCallee(), context));
  }
}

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

  void mark(FunctionDecl& function) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      for (const CXXCtorInitializer* member : constructor->inits()) mark_within(member->getInit());
    }
    mark_within(function.getBody());
  }

 private:
  // For code that cannot be replaced, the marker goes before an operand: `a / (marker, b)`.
  void mark_within(Stmt* code) {
    if (code == nullptr || !mark_children(*code) || !may_be_checked(*code)) return;
    Stmt** last = nullptr;
    for (Stmt*& child : code->children()) {
      const auto* operand = cast<Expr>(child);
      if (operand->isPRValue() &&
          (operand->getType()->isArithmeticType() || operand->getType()->isObjectPointerType()))
        last = &child;
    }
    if (last != nullptr) *last = after_marker(*cast<Expr>(*last));
  }

  // Returns whether the code is new.
  bool mark_children(Stmt& code) {
    if (isa<ConstantExpr>(code) || !seen_.insert(&code).second) return false;
    if (auto* given = dyn_cast<CXXDefaultArgExpr>(&code)) mark_within(given->getExpr());
    if (auto* given = dyn_cast<CXXDefaultInitExpr>(&code)) mark_within(given->getExpr());
    if (auto* list = dyn_cast<InitListExpr>(&code)) mark_within(list->getArrayFiller());
    const auto* lambda = dyn_cast<LambdaExpr>(&code);
    for (Stmt*& child : code.children()) {
      if (child == nullptr || (lambda != nullptr && child == lambda->getBody())) continue;
      auto* operand = dyn_cast<Expr>(child);
      if (operand != nullptr && may_be_checked(*operand) &&
          operand->getObjectKind() == OK_Ordinary && !operand->getType()->isFunctionType()) {
        mark_children(*operand);
        child = after_marker(*operand);
      } else {
        mark_within(child);
      }
    }
    return true;
  }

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
      for (FunctionDecl* declaration : function->redecls()) {
        declaration->setType(context.getFunctionTypeWithExceptionSpec(declaration->getType(), {}));
        declaration->dropAttrs<PureAttr, ConstAttr, NoThrowAttr>();
      }
    }
    for (CallExpr* call : definitions.indirect_calls) allow_throwing(*call, context);
    if (!has_checks_) return;
    CheckMarker marker(context);
    for (FunctionDecl* function : definitions.functions) marker.mark(*function);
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
