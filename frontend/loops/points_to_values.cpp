// What expressions other than calls point to. evaluate_node() is the list of what is understood.
#include "frontend/loops/points_to.h"

namespace jitrun::frontend {

using namespace clang;

Objects PointsTo::evaluate(const Expr* expression) {
  if (expression == nullptr || is_inert(*expression)) return {};
  Objects objects = evaluate_node(*expression);
  if (!expression->isGLValue() && !holds_pointer(expression->getType())) return {};
  has_foreign_ |= objects.contains({Object::Kind::foreign});
  return objects;
}

Objects PointsTo::evaluate_node(const Expr& expression) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) return evaluate_name(*name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) return evaluate_member(*member);
  if (const auto* conversion = dyn_cast<CastExpr>(&expression)) return evaluate_cast(*conversion);
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return evaluate_call(*call);
  if (const auto* made = dyn_cast<CXXConstructExpr>(&expression))
    return evaluate_construction(*made);
  if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&expression))
    return targets(storage(*inherited->getConstructor()->getParent()));
  if (const auto* lambda = dyn_cast<LambdaExpr>(&expression)) return evaluate_lambda(*lambda);
  if (const auto* made = dyn_cast<CXXNewExpr>(&expression)) return evaluate_new(*made);
  if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(&expression))
    return temporary(*held, held->getSubExpr());
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(&expression)) {
    const Objects place = temporary(*literal, literal->getInitializer());
    return literal->isGLValue() ? place : targets(place);
  }
  if (const auto* destroyed = dyn_cast<CXXBindTemporaryExpr>(&expression))
    return targets(temporary(*destroyed, destroyed->getSubExpr()));
  if (isa<CXXThisExpr>(expression))
    return storage(*expression.getType()->getPointeeCXXRecordDecl());
  if (isa<StringLiteral, PredefinedExpr, SourceLocExpr>(expression))
    return {{Object::Kind::global}};
  if (const auto meant = stood_for(expression)) return evaluate(*meant);
  if (const auto* block = dyn_cast<StmtExpr>(&expression)) {
    run(block->getSubStmt());
    return evaluate(result_of(*block));
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression);
      binary != nullptr && binary->isAssignmentOp()) {
    const Objects places = evaluate(binary->getLHS());
    store(places, evaluate(binary->getRHS()));
    if (binary->isCompoundAssignmentOp()) note_step(*binary->getLHS(), targets(places));
    return places;
  }

  Objects operands = evaluate_children(expression);
  if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
    if (unary->isIncrementDecrementOp()) note_step(*unary, targets(operands));
    return unary->isPostfix() ? targets(operands) : operands;
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression))
    note_step(*element->getBase(), operands);
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
    if (binary->isAdditiveOp()) note_step(*binary, operands);
    if (binary->isPtrMemOp()) note_recast(operands);
  }
  if (only_combines_operands(expression) ||
      isa<BinaryOperator, ArraySubscriptExpr, CXXDeleteExpr, CXXPseudoDestructorExpr>(expression))
    return operands;
  if (const auto* atomic = dyn_cast<AtomicExpr>(&expression);
      atomic != nullptr && !holds_pointer(atomic->getValueType())) {
    return {};
  }
  return call_unknown({}, operands);
}

Objects PointsTo::evaluate_children(const Expr& expression) {
  Objects objects;
  for (const Stmt* child : expression.children()) {
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
      objects.merge(evaluate(operand));
    } else {
      run(child);
    }
  }
  objects.merge(evaluate(array_filler(expression)));
  return objects;
}

Objects PointsTo::evaluate_name(const ValueDecl& name) {
  if (const auto* function = dyn_cast<FunctionDecl>(&name)) {
    changed_ |= address_taken_.insert(function);
    reach(function);
    return {{Object::Kind::function, function->getCanonicalDecl(), function->getCanonicalDecl()}};
  }
  if (const auto* binding = dyn_cast<BindingDecl>(&name)) {
    evaluate_name(*binding->getDecomposedDecl());
  } else if (const auto* variable = dyn_cast<VarDecl>(&name)) {
    if (variable->hasGlobalStorage()) add_global(*variable);
  } else if (holds_pointer(name.getType())) {  // A template argument of class type.
    store({object_for(name)}, foreign());
  }
  return storage(name);
}

Objects PointsTo::evaluate_member(const MemberExpr& member) {
  const Objects whole = evaluate(member.getBase());
  const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (field == nullptr) return evaluate_name(*member.getMemberDecl());
  // A union of a pointer and anything but a pointer turns one into the other.
  const RecordDecl& owner = *field->getParent();
  const auto is_pointer = [](const FieldDecl* f) { return f->getType()->isPointerType(); };
  if (owner.isUnion() && llvm::hasNItemsOrMore(owner.fields(), 2) &&
      llvm::any_of(owner.fields(), [](auto* f) { return holds_pointer(f->getType()); }) &&
      !llvm::all_of(owner.fields(), is_pointer)) {
    escape(whole);
  }
  return field->getType()->isReferenceType() ? referents_[&member] = targets(whole) : whole;
}

Objects PointsTo::evaluate_cast(const CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  Objects objects = evaluate(&operand);
  if (casts_away_const(cast)) cast_to_writable_.insert(objects.begin(), objects.end());
  if (llvm::is_contained({CK_BaseToDerived, CK_BitCast, CK_LValueBitCast}, cast.getCastKind()))
    note_recast(objects);
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: return targets(objects);
    case CK_LValueToRValueBitCast: escape(targets(objects)); return foreign();
    case CK_PointerToIntegral: escape(objects); return {};
    case CK_IntegralToPointer: return foreign();
    // Memory that holds a pointer as one type may be read or written as bytes as the other.
    case CK_LValueBitCast:
      if (holds_pointer(operand.getType()) || holds_pointer(cast.getType())) escape(objects);
      return objects;
    case CK_BitCast:
      if (holds_pointer(operand.getType()->getPointeeType()) ||
          holds_pointer(cast.getType()->getPointeeType())) {
        escape(objects);
      }
      return objects;
    default: return objects;
  }
}

// The body names the captured variables themselves, which thus stand for their copies as well.
Objects PointsTo::evaluate_lambda(const LambdaExpr& lambda) {
  Objects captured;
  for (const Expr* capture : lambda.capture_inits()) captured.merge(evaluate(capture));
  for (const LambdaCapture& capture : lambda.captures()) {
    if (lambda.isInitCapture(&capture)) initialize(*cast<VarDecl>(capture.getCapturedVar()));
  }
  return captured;
}

Objects PointsTo::evaluate_new(const CXXNewExpr& expression) {
  SmallVector<Objects> placement;
  for (const Expr* argument : expression.placement_arguments())
    placement.push_back(evaluate(argument));
  evaluate(expression.getArraySize().value_or(nullptr));
  const FunctionDecl* allocator = expression.getOperatorNew();
  Objects places{{Object::Kind::local, &expression}};
  if (allocator->isReservedGlobalPlacementOperator()) {
    places = placement[0];
  } else if (allocator->hasBody()) {
    placement.insert(placement.begin(), Objects{});  // The size.
    places = call(*allocator, {}, placement);
  }
  if (!allocator->isImplicit() && holds_pointer(expression.getAllocatedType())) escape(places);
  construct(places, expression.getAllocatedType(), evaluate(expression.getInitializer()));
  return places;
}

Objects PointsTo::temporary(const Expr& expression, const Expr* value) {
  const Objects place{
      {Object::Kind::local, &expression, nullptr, expression.getType().getTypePtr()}};
  construct(place, expression.getType(), evaluate(value));
  return place;
}

}  // namespace jitrun::frontend
