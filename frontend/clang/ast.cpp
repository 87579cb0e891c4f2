#include "frontend/clang/ast.h"

#include <clang/Lex/Lexer.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {

using namespace clang;

bool is_ours(const Decl& declaration) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  return (function != nullptr && function->isImplicit() && function->getBuiltinID() != 0) ||
         is_internal(declaration.getASTContext().getSourceManager(), declaration.getLocation());
}

bool is_our_function(const FunctionDecl* function, std::string_view names) {
  return function != nullptr && function->getIdentifier() != nullptr &&
         is_one_of(function->getName(), names) && is_ours(*function);
}

bool is_our_class(QualType type, std::string_view names) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && is_one_of(record->getName(), names) && is_ours(*record);
}

namespace {

const TemplateArgumentList& arguments_of(QualType type) {
  return cast<ClassTemplateSpecializationDecl>(type.getNonReferenceType()->getAsCXXRecordDecl())
      ->getTemplateArgs();
}

}  // namespace

int rank_of(QualType ndarray) {
  return static_cast<int>(arguments_of(ndarray)[1].getAsIntegral().getExtValue());
}

QualType element_of(QualType ndarray) { return arguments_of(ndarray)[0].getAsType(); }

bool is_number(QualType type) {
  return type->isArithmeticType() || is_our_class(type, "complex __half");
}

bool holds_pointer(QualType type) {
  if (type.isNull()) return false;
  const Type* base = type->getBaseElementTypeUnsafe();
  if (base->isPointerType() || base->isReferenceType()) return true;
  const CXXRecordDecl* record = base->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  return llvm::any_of(record->fields(), [](auto* f) { return holds_pointer(f->getType()); }) ||
         llvm::any_of(record->bases(), [](auto& b) { return holds_pointer(b.getType()); });
}

const Expr* bare(const Expr* expression) {
  for (const Expr* before = nullptr; expression != before;) {
    before = expression;
    expression = expression->IgnoreParenImpCasts()->IgnoreImplicit();
    const auto* copy = dyn_cast<CXXConstructExpr>(expression);
    if (copy != nullptr && copy->getConstructor()->isCopyOrMoveConstructor()) {
      expression = copy->getArg(0);
    }
  }
  return expression;
}

std::optional<const Expr*> stood_for(const Expr& expression) {
  if (const auto* given = dyn_cast<CXXDefaultArgExpr>(&expression)) return given->getExpr();
  if (const auto* given = dyn_cast<CXXDefaultInitExpr>(&expression)) return given->getExpr();
  if (const auto* value = dyn_cast<OpaqueValueExpr>(&expression)) return value->getSourceExpr();
  return std::nullopt;
}

bool is_member_of_this(const MemberExpr& member) {
  const Expr* object = member.getBase()->IgnoreParenImpCasts();
  if (const auto* unary = dyn_cast<UnaryOperator>(object); unary && unary->getOpcode() == UO_Deref)
    object = unary->getSubExpr()->IgnoreParenImpCasts();
  return isa<CXXThisExpr>(object);
}

const ValueDecl* named_variable(const Expr* expression) {
  const auto* name = expression != nullptr ? dyn_cast<DeclRefExpr>(bare(expression)) : nullptr;
  return name != nullptr && isa<VarDecl, BindingDecl>(name->getDecl()) ? name->getDecl() : nullptr;
}

bool mentions(const Stmt* code, const ValueDecl* variable) {
  bool found = false;
  walk(code, [&](const Stmt& part) {
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    found |= name != nullptr && name->getDecl() == variable;
    return !found;
  });
  return found;
}

Call::Call(const CallExpr& call)
    : callee(call.getDirectCallee()), arguments(call.getArgs(), call.getNumArgs()) {
  if (callee != nullptr && callee->getDefinition() != nullptr) callee = callee->getDefinition();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  is_virtual = method != nullptr && method->isVirtual();
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(&call)) {
    object = member->getImplicitObjectArgument();
  } else if (method != nullptr && isa<CXXOperatorCallExpr>(call)) {
    object = arguments.consume_front();
  }
}

bool Call::is_trivial_assignment() const {
  return callee != nullptr && object != nullptr && callee->isTrivial() &&
         callee->getOverloadedOperator() == OO_Equal;
}

void walk(const Stmt* code, llvm::function_ref<bool(const Stmt&)> visit) {
  if (code == nullptr || !visit(*code)) return;
  for (const Stmt* child : code->children()) walk(child, visit);
}

std::string source_text(const ASTContext& context, const Stmt& code) {
  const SourceManager& sources = context.getSourceManager();
  CharSourceRange range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(code.getSourceRange()), sources, context.getLangOpts());
  if (range.isInvalid()) range = sources.getExpansionRange(code.getSourceRange());
  std::vector<std::string_view> lines =
      jitrun::split(Lexer::getSourceText(range, sources, context.getLangOpts()), '\n');
  for (std::string_view& line : lines) line = trim(line);
  return join(lines, " ");
}

}  // namespace jitrun::frontend
