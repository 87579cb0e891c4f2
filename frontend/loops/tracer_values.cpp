// The tracer's reading of expressions other than calls.
#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {

using namespace clang;
using Kind = Place::Kind;

Value Tracer::evaluate(const Expr* expression) {
  if (expression == nullptr) return {};
  expression = expression->IgnoreParens();
  ++steps_;
  if (isa<DeclRefExpr, IntegerLiteral, UnaryExprOrTypeTraitExpr, ConstantExpr>(
          expression->IgnoreImpCasts()) &&
      expression->isPRValue() && expression->getType()->isIntegralOrEnumerationType()) {
    Expr::EvalResult constant;
    if (expression->EvaluateAsInt(constant, context_)) {
      const std::optional<std::int64_t> number = constant.Val.getInt().tryExtValue();
      return {.number = number ? Polynomial(*number) : Polynomial()};
    }
  }
  if (const auto assignment = as_assignment(*expression, context_)) {
    return assign(*assignment, *expression, false);
  }
  return evaluate_node(*expression);
}

Value Tracer::evaluate_node(const Expr& expression) {
  if (const auto* named = dyn_cast<DeclRefExpr>(&expression)) return name(*named);
  if (const auto* conversion = dyn_cast<CastExpr>(&expression)) return evaluate_cast(*conversion);
  if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) return evaluate_unary(*unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) return evaluate_binary(*binary);
  if (const auto* call = dyn_cast<CallExpr>(&expression)) return evaluate_call(*call);
  if (const auto* made = dyn_cast<CXXConstructExpr>(&expression))
    return evaluate_construction(*made);
  if (const auto* lambda = dyn_cast<LambdaExpr>(&expression)) return evaluate_lambda(*lambda);
  if (const auto* full = dyn_cast<FullExpr>(&expression)) return evaluate(full->getSubExpr());
  if (const auto meant = stood_for(expression)) return evaluate(*meant);
  if (const auto* constant = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression)) {
    return evaluate(constant->getReplacement());
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    Value value = evaluate(temporary->getSubExpr());
    return own(temporary->getType().isConstQualified() || is_ndarray(temporary->getType())
                   ? value
                   : Value{});
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const Value base = evaluate(element->getBase());
    return offset(base, evaluate(element->getIdx()).number);
  }
  if (const auto* part = dyn_cast<MemberExpr>(&expression)) {
    Value whole = evaluate(part->getBase());
    if (is_member_of_this(*part) && frames_.empty()) whole.place.by_name = true;
    if (const auto* field = dyn_cast<FieldDecl>(part->getMemberDecl()))
      return member(whole, *field);
    return {.place = {.kind = Kind::variable,
                      .root = {.variable = part->getMemberDecl(), .members = {}}}};
  }
  if (isa<CXXThisExpr>(expression)) {
    const CXXRecordDecl* record = expression.getType()->getPointeeCXXRecordDecl();
    for (const Frame& frame : llvm::reverse(frames_)) {
      const auto* owner = dyn_cast<CXXRecordDecl>(frame.function->getParent());
      if (owner == record) return frame.self;
      if (owner == nullptr || !born_inside_.contains(owner)) return {};
    }
    return {.place = {.kind = Kind::variable, .root = {.self = record, .members = {}}}};
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    evaluate(choice->getCond());
    const Value first = evaluate(choice->getTrueExpr());
    return either(first, evaluate(choice->getFalseExpr()));
  }
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(expression)) return {};
  if (isa<StringLiteral, PredefinedExpr>(expression)) return own();
  if (isa<CXXNewExpr, CXXDeleteExpr, AtomicExpr, CXXBindTemporaryExpr, StmtExpr,
          CXXInheritedCtorInitExpr>(expression)) {
    lose_track(expression, fmt::format("it has '{}'", source_text(context_, expression)));
  }

  Value last;
  for (const Stmt* child : expression.children()) {
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
      last = evaluate(operand);
    } else {
      execute(child);
    }
  }
  const auto* list = dyn_cast<InitListExpr>(&expression);
  if (list != nullptr) evaluate(list->getArrayFiller());
  const bool wraps_one = list != nullptr && list->getNumInits() == 1 && list->isTransparent();
  return wraps_one ? last : Value{};
}

Value Tracer::evaluate_cast(const CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  if (cast.getCastKind() == CK_LValueToRValue) return read(operand);
  Value value = evaluate(&operand);
  switch (cast.getCastKind()) {
    case CK_LValueToRValueBitCast: load(value, operand); return {};
    case CK_ArrayToPointerDecay:
      value.place.subscripts.emplace_back(value.place.irregular ? Polynomial() : Polynomial(0));
      value.place.steppable = true;
      value.held = nullptr;
      return value;
    case CK_IntegralCast:
      // Subscripts are taken not to wrap at 32 bits or more. Narrower types wrap in earnest.
      if (context_.getTypeSize(cast.getType()) >= 32) {
        if (context_.getTypeSize(cast.getType()) < context_.getTypeSize(operand.getType())) {
          value.number = unless_wrapping(value.number, cast.getType());
        }
        return value;
      }
      return {.number = opaque(cast.getType().getAsString(), value.number)};
    case CK_NoOp:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion: return value;
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      if (is_ndarray(operand.getType()) || value.place.kind != Kind::memory) return value;
      [[fallthrough]];
    case CK_BaseToDerived:
    case CK_BitCast:
    case CK_LValueBitCast:
      value = somewhere_near(value);
      value.place.irregular = true;
      return value;
    default: return {};
  }
}

// Reads a glvalue. Either side of a choice may be the one.
Value Tracer::read(const Expr& location) {
  const auto* choice = dyn_cast<ConditionalOperator>(location.IgnoreParenNoopCasts(context_));
  if (choice == nullptr || !choice->isGLValue()) return load(evaluate(&location), location);
  evaluate(choice->getCond());
  const Value first = read(*choice->getTrueExpr());
  return either(first, read(*choice->getFalseExpr()));
}

Value Tracer::evaluate_unary(const UnaryOperator& unary) {
  Value value = evaluate(unary.getSubExpr());
  switch (unary.getOpcode()) {
    case UO_AddrOf:
    case UO_Deref:
    case UO_Plus:
    case UO_Extension: return value;
    case UO_Minus: return {.number = value.number * -1};
    default: return {};
  }
}

Value Tracer::evaluate_binary(const BinaryOperator& binary) {
  const Value a = evaluate(binary.getLHS());
  Value b = evaluate(binary.getRHS());
  const BinaryOperatorKind op = binary.getOpcode();
  spend(op == BO_Div || op == BO_Rem ? 10 : 1);
  if (op == BO_Comma) return b;
  if (binary.isPtrMemOp()) return {};
  if (binary.getType()->isPointerType()) {
    const bool leads = binary.getLHS()->getType()->isPointerType();
    return offset(leads ? a : b, (leads ? b : a).number * (op == BO_Sub ? -1 : 1));
  }
  if (!binary.getType()->isIntegerType()) return {};
  Polynomial number = opaque(binary.getOpcodeStr(), {a.number, b.number});
  const std::int64_t shift = b.number.constant().value_or(-1);
  if (op == BO_Add) number = a.number + b.number;
  if (op == BO_Sub) number = a.number - b.number;
  if (op == BO_Mul) number = a.number * b.number;
  if (op == BO_Shl && shift >= 0 && shift < 32) number = a.number * (std::int64_t{1} << shift);

  return {.number = binary.getType()->isUnsignedIntegerType()
                        ? unless_wrapping(number, binary.getType())
                        : number};
}

// Arithmetic that may wrap and has large factors, as a hash does, is meant to.
Polynomial Tracer::unless_wrapping(const Polynomial& number, QualType type) const {
  const bool is_wide = context_.getTypeSize(type) > 32;
  const auto is_large = [&](const auto& term) {
    return std::abs(term.second) >> (is_wide ? 32 : term.first.empty() ? 24 : 13) != 0;
  };
  return !number.is_invariant() && llvm::any_of(number.terms(), is_large) ? Polynomial() : number;
}

Value Tracer::evaluate_lambda(const LambdaExpr& lambda) {
  born_inside_.insert(lambda.getLambdaClass());
  if (!frames_.empty() && lambda.capture_size() != 0)
    makers_[lambda.getLambdaClass()] = frames_.back().function;
  for (const auto& [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    Value initial = evaluate(value);
    if (lambda.isInitCapture(&capture)) {
      const bool fixed =
          !lambda.isMutable() || capture.getCapturedVar()->getType()->isReferenceType();
      declare(*cast<VarDecl>(capture.getCapturedVar()), fixed ? initial : Value{});
    }
  }
  return {};
}

Value Tracer::assign(const Assignment& assignment, const Expr& expression, bool discarded) {
  for (const Expr* operand : assignment.operands) {
    if (operand->isGLValue()) {
      read(*operand);
    } else {
      evaluate(operand);
    }
  }
  spend(1);
  const Value target = evaluate(assignment.target);
  const auto mode = assignment.reads_target ? Access::Mode::update : Access::Mode::write;
  if (Access* access = record_write(target, mode, *assignment.target); access && discarded) {
    access->reduction = assignment.reduction;
    access->exact = assignment.exact;
    access->truncates = assignment.truncates;
  }
  // A stepped pointer is known no better after the step than before.
  return expression.isGLValue() ? target : contents(target, assignment.target->getType());
}

Value Tracer::either(const Value& a, const Value& b) {
  if (a.place == b.place) {
    return {.number = a.number == b.number ? a.number : Polynomial(), .place = a.place};
  }
  if (a.place.kind != b.place.kind || a.place.root != b.place.root) return {};
  Value near = somewhere_near(a.place.subscripts.size() <= b.place.subscripts.size() ? a : b);
  near.place.by_name = a.place.by_name && b.place.by_name;
  near.place.irregular = true;
  return near;
}

// The result of an operation that polynomials cannot express, which is a symbol if it is invariant.
Polynomial Tracer::opaque(std::string_view operation, ArrayRef<Polynomial> operands) {
  std::vector<std::string> texts;
  for (const Polynomial& operand : operands) {
    if (!operand.is_invariant()) return {};
    texts.push_back(operand.text());
  }
  return Polynomial::invariant(fmt::format("{}({})", operation, join(texts)));
}

}  // namespace jitrun::frontend
