#include "frontend/clang/ast.h"

#include <clang/Basic/Builtins.h>

#include <clang/AST/ExprConcepts.h>
#include <clang/Lex/Lexer.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {

using namespace clang;

namespace {

bool is_builtin(const Decl& declaration) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  return function != nullptr && function->isImplicit() && function->getBuiltinID() != 0;
}

// Whether a declaration of the system's means what ours of that name does.
bool is_familiar(const Decl& declaration) {
  const auto* named = dyn_cast<NamedDecl>(&declaration);
  const auto is_named = [&](std::string_view names) {
    return named != nullptr && named->getIdentifier() != nullptr &&
           is_one_of(named->getName(), names);
  };
  if (const auto* owner = dyn_cast<CXXRecordDecl>(declaration.getDeclContext()))
    return is_familiar(*owner);
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  if (function != nullptr && function->isExternC()) {
    const Builtin::Context& builtins = function->getASTContext().BuiltinInfo;
    const unsigned id = function->getBuiltinID();
    return builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
           builtins.isConstWithoutExceptions(id) ||
           is_named(
               "printf puts putchar malloc free memcpy memmove memset frexp frexpf modf modff");
  }
  const auto is_numeric = [](const ParmVarDecl* parameter) {
    return is_number(parameter->getType().getNonReferenceType());
  };
  return declaration.isInStdNamespace() &&
         (is_named("complex pair tuple move forward") ||
          (function != nullptr && function->hasBody() && !function->param_empty() &&
           llvm::all_of(function->parameters(), is_numeric)));
}

}  // namespace

bool is_library(const Decl& declaration) {
  return is_builtin(declaration) ||
         is_internal(declaration.getASTContext().getSourceManager(), declaration.getLocation());
}

bool is_ours(const Decl& declaration) {
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  return is_library(declaration) &&
         (is_builtin(declaration) || !is_system(sources, declaration.getLocation()) ||
          is_familiar(declaration));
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

bool holds_owning_array(QualType type) {
  bool found = false;
  for_each_subobject(type, [&](const CXXRecordDecl& record) {
    found |= record.getName() == "owning_array" && is_ours(record);
  });
  return found;
}

bool only_frees_arrays(QualType type) {
  bool holds = true;
  for_each_subobject(type, [&](const CXXRecordDecl& record) {
    const CXXDestructorDecl* destructor = record.getDestructor();
    holds &= record.hasTrivialDestructor() || destructor == nullptr ||
             (!destructor->isUserProvided() && !destructor->isVirtual()) ||
             (record.getName() == "owning_array" && is_ours(record));
  });
  return holds;
}

bool is_opaque(const FunctionDecl* function) {
  const auto* scope =
      function != nullptr ? dyn_cast<NamespaceDecl>(function->getDeclContext()) : nullptr;
  return scope != nullptr && scope->getName() == "opaque" && is_ours(*function);
}

bool is_number(QualType type) {
  return type->isArithmeticType() || is_our_class(type, "complex __half __nv_bfloat16");
}

bool holds_pointer(QualType type) {
  if (type.isNull()) return false;
  const Type* base = type->getBaseElementTypeUnsafe();
  if (base->isPointerType() || base->isReferenceType()) return true;
  if (const auto* atomic = base->getAs<AtomicType>()) return holds_pointer(atomic->getValueType());
  const CXXRecordDecl* record = base->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  return llvm::any_of(record->fields(), [](auto* f) { return holds_pointer(f->getType()); }) ||
         llvm::any_of(record->bases(), [](auto& b) { return holds_pointer(b.getType()); });
}

bool is_immutable(QualType type, const ASTContext& context) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type.isConstant(context) &&
         (record == nullptr || !record->hasDefinition() || !record->hasMutableFields());
}

bool is_per_thread(const VarDecl& variable) {
  return variable.getTLSKind() != VarDecl::TLS_None &&
         !(is_immutable(variable.getType(), variable.getASTContext()) &&
           variable.hasConstantInitialization());
}

SmallVector<const Expr*, 2> variable_bounds(const Decl& declared) {
  QualType type;
  if (const auto* variable = dyn_cast<VarDecl>(&declared)) type = variable->getType();
  if (const auto* alias = dyn_cast<TypedefNameDecl>(&declared)) type = alias->getUnderlyingType();
  SmallVector<const Expr*, 2> bounds;
  while (!type.isNull() && type->isVariablyModifiedType()) {
    const ArrayType* array = type->getAsArrayTypeUnsafe();
    if (const auto* sized = dyn_cast_or_null<VariableArrayType>(array))
      bounds.push_back(sized->getSizeExpr());
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
  }
  return bounds;
}

bool is_closure(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda();
}

void for_each_subobject(QualType type, llvm::function_ref<void(const CXXRecordDecl&)> visit) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return;
  visit(*record);
  for (const CXXBaseSpecifier& base : record->bases()) for_each_subobject(base.getType(), visit);
  for (const FieldDecl* field : record->fields()) for_each_subobject(field->getType(), visit);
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

const Expr* array_filler(const Expr& expression) {
  if (const auto* list = dyn_cast<InitListExpr>(&expression)) return list->getArrayFiller();
  const auto* list = dyn_cast<CXXParenListInitExpr>(&expression);
  return list != nullptr ? list->getArrayFiller() : nullptr;
}

const Expr* result_of(const StmtExpr& block) {
  const auto* last = dyn_cast_or_null<ValueStmt>(block.getSubStmt()->body_back());
  return last != nullptr && !block.getType()->isVoidType() ? last->getExprStmt() : nullptr;
}

bool is_inert(const Expr& expression) {
  if (const auto* question = dyn_cast<UnaryExprOrTypeTraitExpr>(&expression))
    return !question->getTypeOfArgument()->isVariablyModifiedType();
  return isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, ImaginaryLiteral,
             CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr,
             CXXScalarValueInitExpr, NoInitExpr, ArrayInitIndexExpr, CXXNoexceptExpr, TypeTraitExpr,
             SizeOfPackExpr, ConceptSpecializationExpr, RequiresExpr>(expression);
}

bool only_combines_operands(const Expr& expression) {
  return isa<ParenExpr, FullExpr, InitListExpr, CXXParenListInitExpr, CXXStdInitializerListExpr,
             ArrayInitLoopExpr, SubstNonTypeTemplateParmExpr, CXXRewrittenBinaryOperator,
             AbstractConditionalOperator, OffsetOfExpr, UnaryExprOrTypeTraitExpr,
             ExtVectorElementExpr, ShuffleVectorExpr, ConvertVectorExpr>(expression);
}

bool casts_away_const(const CastExpr& cast) {
  const auto referent = [&](const Expr& e) {
    return cast.isGLValue() ? e.getType() : e.getType()->getPointeeType();
  };
  const QualType from = referent(*cast.getSubExpr()), to = referent(cast);
  return !from.isNull() && !to.isNull() && from.isConstQualified() && !to.isConstQualified();
}

bool is_member_of_this(const MemberExpr& member) {
  const Expr* object = member.getBase()->IgnoreParenImpCasts();
  if (const auto* outer = dyn_cast<MemberExpr>(object))  // Perhaps an anonymous union.
    return outer->getMemberDecl()->getDeclName().isEmpty() && is_member_of_this(*outer);
  if (const auto* unary = dyn_cast<UnaryOperator>(object); unary && unary->getOpcode() == UO_Deref)
    object = unary->getSubExpr()->IgnoreParenImpCasts();
  return isa<CXXThisExpr>(object);
}

const ValueDecl* named_variable(const Expr* expression) {
  const auto* name = expression != nullptr ? dyn_cast<DeclRefExpr>(bare(expression)) : nullptr;
  return name != nullptr && isa<VarDecl, BindingDecl>(name->getDecl()) ? name->getDecl() : nullptr;
}

bool has_part(const Stmt* code, llvm::function_ref<bool(const Stmt&)> test) {
  bool found = false;
  walk(code, [&](const Stmt& part) { return !(found = found || test(part)); });
  return found;
}

bool mentions(const Stmt* code, const ValueDecl* variable) {
  return has_part(code, [&](const Stmt& part) {
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    return name != nullptr && name->getDecl() == variable;
  });
}

bool is_machine_number(QualType type) {
  const auto* builtin = type.isNull() ? nullptr : type->getAs<BuiltinType>();
  return builtin != nullptr && !type.isVolatileQualified() &&
         ((builtin->isInteger() && builtin->getKind() != BuiltinType::Int128 &&
           builtin->getKind() != BuiltinType::UInt128) ||
          builtin->getKind() == BuiltinType::Float || builtin->getKind() == BuiltinType::Double);
}

bool is_same_code(const Stmt& a, const Stmt& b, const ASTContext& context) {
  if (a.getStmtClass() != b.getStmtClass()) return false;
  llvm::FoldingSetNodeID first, second;
  a.Profile(first, context, true);
  b.Profile(second, context, true);
  const auto* value = dyn_cast<Expr>(&a);
  return first == second &&
         (value == nullptr || ASTContext::hasSameType(value->getType(), cast<Expr>(b).getType()));
}

SmallVector<const Stmt*> statements_of(const Stmt& body) {
  const auto* block = dyn_cast<CompoundStmt>(&body);
  SmallVector<const Stmt*> statements{&body};
  if (block != nullptr) statements.assign(block->body_begin(), block->body_end());
  for (const Stmt*& statement : statements) {
    while (const auto* attributed = dyn_cast<AttributedStmt>(statement))
      statement = attributed->getSubStmt();
  }
  if (block != nullptr) llvm::erase_if(statements, llvm::IsaPred<NullStmt>);
  return statements;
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
  } else if (const auto* named = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts());
             named != nullptr && method != nullptr) {
    object = named->getBase();  // Of a static method: it is evaluated all the same.
  }
}

bool Call::is_trivial_assignment() const {
  return callee != nullptr && object != nullptr &&
         (callee->isTrivial() || is_owning_array(object->getType())) &&
         callee->getOverloadedOperator() == OO_Equal;
}

void walk(const Stmt* code, llvm::function_ref<bool(const Stmt&)> visit) {
  if (code == nullptr || !visit(*code)) return;
  for (const Stmt* child : code->children()) walk(child, visit);
}

SmallVector<const Stmt*, 1> code_of(const FunctionDecl& function) {
  SmallVector<const Stmt*, 1> code;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* member : constructor->inits()) code.push_back(member->getInit());
  }
  code.push_back(function.getBody());
  return code;
}

void add_callees(const Stmt* code, Functions& found) {
  walk(code, [&](const Stmt& part) {
    const Decl* named = nullptr;
    if (const auto* name = dyn_cast<DeclRefExpr>(&part)) named = name->getDecl();
    if (const auto* member = dyn_cast<MemberExpr>(&part)) named = member->getMemberDecl();
    if (const auto* made = dyn_cast<CXXConstructExpr>(&part)) named = made->getConstructor();
    if (const auto* expression = dyn_cast<Expr>(&part)) {
      add_callees(stood_for(*expression).value_or(nullptr), found);
      add_callees(array_filler(*expression), found);
    }
    const auto* function = dyn_cast_or_null<FunctionDecl>(named);
    if (function != nullptr && function->hasBody(function) && found.insert(function).second) {
      for (const Stmt* piece : code_of(*function)) add_callees(piece, found);
    }
    return true;
  });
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
