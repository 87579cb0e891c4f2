#include "frontend/loops/points_to.h"

#include "frontend/isolation.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

Object object_for(const ValueDecl& variable) {
  const auto* var = dyn_cast<VarDecl>(&variable);
  const bool global = var != nullptr && var->hasGlobalStorage();
  const auto* first = cast<ValueDecl>(variable.getCanonicalDecl());
  return {global ? Object::Kind::global : Object::Kind::local, first, first};
}

Object cell(const Decl& owner) { return {Object::Kind::cell, owner.getCanonicalDecl()}; }

}  // namespace

bool may_alias(const Objects& a, const Objects& b) {
  const Object anything{Object::Kind::foreign};
  return a.empty() || b.empty() || a.contains(anything) || b.contains(anything) ||
         llvm::any_of(a, [&](const Object& object) { return b.contains(object); });
}

PointsTo::PointsTo(const FunctionDecl& entry, const std::vector<bool>& overlapping) {
  for (std::size_t k = 0; k < overlapping.size(); ++k) {
    const ParmVarDecl& parameter = *entry.getParamDecl(k);
    const QualType type = parameter.getType().getNonReferenceType();
    if (parameter.getType()->isReferenceType())
      store({object_for(parameter)}, {{Object::Kind::local, &parameter}});
    if (is_ndarray(type) || type->isPointerType()) {
      const Object memory{Object::Kind::argument, overlapping[k] ? nullptr : &parameter};
      store(storage(parameter), {memory});
      if (holds_pointer(is_ndarray(type) ? element_of(type) : type->getPointeeType())) {
        store({memory}, foreign());
      }
    } else if (holds_pointer(type)) {
      store(storage(parameter), foreign());
    }
  }
  reach(&entry);
  while (std::exchange(changed_, false)) {
    check_limits();
    // NOLINTBEGIN(modernize-loop-convert): both lists grow meanwhile
    for (std::size_t k = 0; k < globals_.size(); ++k) initialize(*globals_[k]);
    for (std::size_t k = 0; k < functions_.size(); ++k) {
      current_ = functions_[k];
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(current_)) {
        for (const CXXCtorInitializer* member : constructor->inits()) {
          store(storage(*constructor->getParent()), evaluate(member->getInit()));
        }
      }
      run(current_->getBody());
    }
    // NOLINTEND(modernize-loop-convert)
  }
}

Objects PointsTo::storage(const ValueDecl& variable) const {
  if (const auto* binding = dyn_cast<BindingDecl>(&variable)) {
    const VarDecl* holder = binding->getHoldingVar();
    return holder != nullptr ? storage(*holder) : storage(*binding->getDecomposedDecl());
  }
  const Objects own{object_for(variable)};
  return variable.getType()->isReferenceType() ? targets(own) : own;
}

Objects PointsTo::storage(const CXXRecordDecl& record) const { return targets({cell(record)}); }

Objects PointsTo::targets(const Objects& objects) const {
  Objects all;
  for (const Object& object : objects) {
    if (object.kind == Object::Kind::foreign) all.insert(object);
    if (const auto held = contents_.find(object); held != contents_.end()) {
      all.insert(held->second.begin(), held->second.end());
    }
  }
  return all;
}

Objects PointsTo::foreign() {
  has_foreign_ = true;
  return {{Object::Kind::foreign}};
}

void PointsTo::store(const Objects& places, const Objects& values) {
  for (const Object& place : places) {
    for (const Object& value : values) changed_ |= contents_[place].insert(value).second;
  }
}

void PointsTo::reach(const FunctionDecl* function) {
  function = function->getDefinition();
  if (function == nullptr || !function->hasBody() || !seen_.insert(function).second) return;
  functions_.push_back(function);
  changed_ = true;
}

void PointsTo::initialize(const VarDecl& variable) {
  store({object_for(variable)}, evaluate(variable.getAnyInitializer()));
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* binding : parts->bindings()) {
      if (binding->getHoldingVar() != nullptr) initialize(*binding->getHoldingVar());
    }
  }
}

void PointsTo::run(const Stmt* code) {
  walk(code, [&](const Stmt& part) {
    if (const auto* expression = dyn_cast<Expr>(&part)) {
      evaluate(expression);
    } else if (const auto* exit = dyn_cast<ReturnStmt>(&part)) {
      store({cell(*current_)}, evaluate(exit->getRetValue()));
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&part)) {
      for (const Decl* declared : declarations->decls()) {
        if (const auto* variable = dyn_cast<VarDecl>(declared)) initialize(*variable);
      }
    } else {
      return true;
    }
    return false;
  });
}

Objects PointsTo::evaluate(const Expr* expression) {
  if (expression == nullptr || isa<UnaryExprOrTypeTraitExpr>(expression)) return {};
  Objects objects = evaluate_node(*expression);
  return expression->isGLValue() || holds_pointer(expression->getType()) ? objects : Objects{};
}

Objects PointsTo::evaluate_node(const Expr& expression) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) return evaluate_name(*name->getDecl());
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return evaluate_call(*call);
  if (const auto* made = dyn_cast<CXXConstructExpr>(&expression))
    return evaluate_construction(*made);
  if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&expression)) {
    evaluate_name(*inherited->getConstructor());
    return foreign();
  }
  if (isa<CXXThisExpr>(expression))
    return storage(*expression.getType()->getPointeeCXXRecordDecl());
  if (isa<StringLiteral, PredefinedExpr, SourceLocExpr>(expression))
    return {{Object::Kind::global}};
  if (const auto meant = stood_for(expression)) return evaluate(*meant);
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    const Objects whole = evaluate(member->getBase());
    const ValueDecl& part = *member->getMemberDecl();
    if (isa<VarDecl>(part)) return evaluate_name(part);
    return part.getType()->isReferenceType() ? targets(whole) : whole;
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    const Objects place{{Object::Kind::local, temporary}};
    store(place, evaluate(temporary->getSubExpr()));
    return place;
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(&expression)) {
    Objects captured;
    for (const Expr* capture : lambda->capture_inits()) captured.merge(evaluate(capture));
    for (const LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture)) initialize(*cast<VarDecl>(capture.getCapturedVar()));
    }
    return captured;
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression);
      binary && binary->isAssignmentOp()) {
    const Objects places = evaluate(binary->getLHS());
    store(places, evaluate(binary->getRHS()));
    return places;
  }

  Objects objects;
  for (const Stmt* child : expression.children()) {
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
      objects.merge(evaluate(operand));
    } else {
      run(child);
    }
  }
  if (const auto* list = dyn_cast<InitListExpr>(&expression))
    objects.merge(evaluate(list->getArrayFiller()));
  const auto* conversion = dyn_cast<CastExpr>(&expression);
  const auto* unary = dyn_cast<UnaryOperator>(&expression);
  const CastKind kind = conversion != nullptr ? conversion->getCastKind() : CK_NoOp;
  if (kind == CK_IntegralToPointer || isa<CXXNewExpr>(expression)) return foreign();
  const bool loads = kind == CK_LValueToRValue || kind == CK_LValueToRValueBitCast ||
                     (unary != nullptr && unary->isPostfix());
  return loads ? targets(objects) : objects;
}

Objects PointsTo::evaluate_name(const ValueDecl& name) {
  if (const auto* function = dyn_cast<FunctionDecl>(&name)) {  // Its address: anyone may call it.
    reach(function);
    const FunctionDecl* body = function->getDefinition() ? function->getDefinition() : function;
    for (const ParmVarDecl* parameter : body->parameters()) {
      if (holds_pointer(parameter->getType())) store({object_for(*parameter)}, foreign());
    }
    return {{Object::Kind::global}};
  }
  const auto* variable = dyn_cast<VarDecl>(&name);
  if (variable != nullptr && variable->hasGlobalStorage() && seen_.insert(variable).second) {
    globals_.push_back(variable);
    changed_ = true;
    // An earlier call may have left any address there.
    if (holds_pointer(name.getType()) && !name.getType().isConstant(name.getASTContext())) {
      store({object_for(name)}, foreign());
    }
  }
  return storage(name);
}

void PointsTo::pass(const FunctionDecl& callee, ArrayRef<const Expr*> arguments) {
  reach(&callee);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const Objects value = evaluate(arguments[k]);
    if (k < callee.getNumParams()) store({object_for(*callee.getParamDecl(k))}, value);
  }
}

Objects PointsTo::evaluate_call(const CallExpr& expression) {
  const Call call(expression);
  Objects self = evaluate(call.object);
  if (call.is_trivial_assignment()) {
    store(self, targets(evaluate(call.arguments[0])));
    return self;
  }
  // Following these into their bodies would merge all their callers.
  const bool indexes = call.object != nullptr && is_ndarray(call.object->getType());
  if (indexes || is_our_function(call.callee, "move forward as_packed")) {
    Objects operands;
    for (const Expr* argument : call.arguments) operands = evaluate(argument);
    return indexes ? targets(self) : operands;
  }
  if (call.callee == nullptr || call.is_virtual || !call.callee->hasBody()) {
    if (call.callee == nullptr) evaluate(expression.getCallee());
    SmallVector<Objects> operands;
    for (const Expr* argument : call.arguments) operands.push_back(evaluate(argument));
    if (is_our_function(call.callee, "memcpy memmove __builtin_memcpy")) {
      store(operands[0], targets(operands[1]));
      return operands[0];
    }
    return expression.isGLValue() || holds_pointer(expression.getType()) ? foreign() : Objects{};
  }
  if (call.object != nullptr) store({cell(*cast<CXXMethodDecl>(call.callee)->getParent())}, self);
  pass(*call.callee, call.arguments);
  return targets({cell(*call.callee)});
}

Objects PointsTo::evaluate_construction(const CXXConstructExpr& expression) {
  const CXXConstructorDecl& constructor = *expression.getConstructor();
  if (constructor.isTrivial()) {
    return expression.getNumArgs() == 0 ? Objects{} : targets(evaluate(expression.getArg(0)));
  }
  const Objects made{{Object::Kind::local, &expression}};
  store({cell(*constructor.getParent())}, made);
  pass(constructor.getDefinition() != nullptr ? *constructor.getDefinition() : constructor,
       {expression.getArgs(), expression.getNumArgs()});
  return targets(made);
}

}  // namespace jitrun::frontend
