// The tracer's reading of expressions other than calls. evaluate_node() is the list of those that
// it understands.
#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {

namespace {

using namespace clang;
using Kind = AccessPath::Kind;

// Whether it has two bases of one type, whose members a Root could not tell apart.
bool has_repeated_base(const CXXRecordDecl& record, llvm::SmallPtrSetImpl<const Decl*>& seen) {
  return llvm::any_of(record.bases(), [&](const CXXBaseSpecifier& specifier) {
    const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    return (!base->isEmpty() && !seen.insert(base).second) || has_repeated_base(*base, seen);
  });
}

bool has_repeated_base(QualType type) {
  llvm::SmallPtrSet<const Decl*, 4> seen;
  return has_repeated_base(
      *(type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl(), seen);
}

bool makes_pointer_from_bytes(const CastExpr& cast) {
  switch (cast.getCastKind()) {
    case CK_IntegralToPointer: return true;
    case CK_LValueBitCast:
    case CK_LValueToRValueBitCast: return holds_pointer(cast.getType());
    case CK_BitCast: return holds_pointer(cast.getType()->getPointeeType());
    default: return false;
  }
}

// An operation means something else for other types.
std::string typed(std::string_view operation, QualType type) {
  return fmt::format("{}{}", operation, fmt::ptr(type.getCanonicalType().getTypePtr()));
}

}  // namespace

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
  if (const auto* kept = dyn_cast<CXXBindTemporaryExpr>(&expression);
      kept != nullptr && only_frees_arrays(kept->getType())) {
    return evaluate(kept->getSubExpr());
  }
  if (const auto* part = dyn_cast<MemberExpr>(&expression)) return evaluate_member(*part);
  if (const auto* object = dyn_cast<CXXThisExpr>(&expression)) return self(*object);
  if (const auto* block = dyn_cast<StmtExpr>(&expression)) return evaluate_block(*block);
  if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(&expression)) {
    frames_.push_back({nullptr, own({}, frames_.size() + 1)});  // Its `this` is the new object.
    Value value = evaluate(initializer->getExpr());
    frames_.pop_back();
    return value;
  }
  if (const auto meant = stood_for(expression)) return evaluate(*meant);
  if (const auto* constant = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression)) {
    return evaluate(constant->getReplacement());
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    const QualType type = temporary->getType();
    const Value value = evaluate(temporary->getSubExpr());
    return own(type.isConstQualified() || is_ndarray(type) || value.closure ? value : Value{},
               frames_.size() + static_cast<int>(temporary->getExtendingDecl() == nullptr));
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const Value base = evaluate(element->getBase());
    return offset(base, evaluate(element->getIdx()).number);
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    evaluate(choice->getCond());
    const Value first = evaluate(choice->getTrueExpr());
    return either(first, evaluate(choice->getFalseExpr()));
  }
  if (is_inert(expression)) return {};
  if (isa<StringLiteral, PredefinedExpr, SourceLocExpr>(expression))
    return expression.getType()->isIntegerType() ? Value{} : own();

  if (!only_combines_operands(expression) && !isa<CompoundLiteralExpr>(expression))
    lose_track(expression, fmt::format("it has '{}'", source_text(context_, expression)));
  const Value last = evaluate_children(expression);
  const auto* list = dyn_cast<InitListExpr>(&expression);
  return list != nullptr && list->getNumInits() == 1 && list->isTransparent() ? last : Value{};
}

// Returns the last one's value.
Value Tracer::evaluate_children(const Expr& expression) {
  evaluate(array_filler(expression));
  Value last;
  for (const Stmt* child : expression.children()) {
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
      last = evaluate(operand);
    } else {
      execute(child);
    }
  }
  return last;
}

Value Tracer::evaluate_member(const MemberExpr& part) {
  Value whole = evaluate(part.getBase());
  const ValueDecl* named = part.getMemberDecl();
  if (const auto* variable = dyn_cast<VarDecl>(named)) return global(*variable, part, false);
  const auto* field = dyn_cast<FieldDecl>(named);
  if (field == nullptr) return {};
  if (is_member_of_this(part) && frames_.empty()) whole.place.by_name = true;
  effects_.observes_addresses |= field->getParent()->isUnion() && holds_pointer(field->getType());
  return member(whole, *field);
}

Value Tracer::evaluate_block(const StmtExpr& block) {
  const Expr* result = result_of(block);
  for (const Stmt* statement : block.getSubStmt()->body()) {
    if (result != nullptr && statement == block.getSubStmt()->body_back()) return evaluate(result);
    execute(statement);
  }
  return {};
}

Value Tracer::evaluate_cast(const CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  if (cast.getCastKind() == CK_LValueToRValue) return read(operand);
  Value value = evaluate(&operand);
  // Variables that are named only as const are taken to keep their values.
  if (casts_away_const(cast) && value.place.kind == Kind::own && !value.may_change &&
      site_ == nullptr)
    lose_track(cast, fmt::format("'{}' casts away const", source_text(context_, cast)));
  if (makes_pointer_from_bytes(cast) && site_ == nullptr) effects_.pointer_from_bytes = &cast;
  switch (cast.getCastKind()) {
    case CK_LValueToRValueBitCast: load(value, operand); [[fallthrough]];
    case CK_PointerToIntegral:
      effects_.observes_addresses |= holds_pointer(operand.getType());
      return {};
    case CK_ArrayToPointerDecay:
      value.place.subscripts.emplace_back(value.place.irregular ? Polynomial() : Polynomial(0));
      value.place.steppable = true;
      value.held = nullptr;
      return value;
    case CK_IntegralCast: {
      const std::uint64_t from = context_.getTypeSize(operand.getType());
      const std::uint64_t to = context_.getTypeSize(cast.getType());
      // Subscripts are taken not to wrap at 32 bits or more. Narrower types wrap in earnest.
      if (to < 32) return {.number = opaque(typed("cast", cast.getType()), value.number)};
      if (to < from) value.number = unless_wrapping(value.number, cast.getType());
      if (to > from && from >= 32 && !llvm::isUInt<31>(value.exact().constant().value_or(-1)))
        value.residue = opaque(typed("from", operand.getType()), value.exact());
      return value;
    }
    case CK_NoOp:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion: return value;
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      if (is_ndarray(operand.getType()) ||
          (value.place.kind != Kind::memory && !has_repeated_base(operand.getType()))) {
        return value;
      }
      [[fallthrough]];
    case CK_BaseToDerived:
    case CK_BitCast:
    case CK_LValueBitCast:
      effects_.observes_addresses |=
          holds_pointer(cast.isGLValue() ? operand.getType() : operand.getType()->getPointeeType());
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
    case UO_Minus: return {.number = value.number * -1, .residue = value.exact() * -1};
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
  const QualType operands = binary.getLHS()->getType();
  effects_.observes_addresses |= operands->isPointerType();
  if (!binary.getType()->isIntegerType()) return {};
  const std::int64_t shift = b.number.constant().value_or(-1);
  const auto combine = [&](const Polynomial& x, const Polynomial& y) {
    if (op == BO_Add) return x + y;
    if (op == BO_Sub) return x - y;
    if (op == BO_Mul) return x * y;
    if (op == BO_Shl && shift >= 0 && shift < 32) return x * (std::int64_t{1} << shift);
    return opaque(typed(binary.getOpcodeStr(), operands), {a.exact(), b.exact()});
  };
  const Polynomial number = combine(a.number, b.number);
  return {.number = binary.getType()->isUnsignedIntegerType()
                        ? unless_wrapping(number, binary.getType())
                        : number,
          .residue = combine(a.exact(), b.exact())};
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
  Closure closure;
  closure.in_loop_text = in_loop_text();
  for (const auto& [capture, initializer] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    if (capture.capturesVLAType()) continue;
    const ValueDecl* variable = capture.capturesThis() ? nullptr : capture.getCapturedVar();
    Value value = evaluate(initializer);
    if (llvm::is_contained({LCK_ByCopy, LCK_StarThis}, capture.getCaptureKind())) {
      const bool may_change = lambda.isMutable() && !value.closure &&
                              (variable == nullptr ||
                               mutations_.within(*lambda.getBody(), *variable) != Mutation::none);
      value = own(may_change ? Value{} : value);
    }
    closure.captures[variable] = std::move(value);
  }
  return {.closure = std::make_shared<Closure>(std::move(closure))};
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
  const std::size_t earlier = std::exchange(shallowest_write_, frames_.size() + 1);
  const Value target = evaluate(assignment.target);
  // In `h[k++] = h[k++] + 1` the two look alike, but are different elements.
  const bool is_elsewhere = assignment.old_value != nullptr && shallowest_write_ <= frames_.size();
  shallowest_write_ = std::min(shallowest_write_, earlier);
  if (is_elsewhere) read(*assignment.old_value);

  const auto mode =
      assignment.reads_target ? MemoryAccess::Mode::update : MemoryAccess::Mode::write;
  MemoryAccess* access = record_write(target, mode, *assignment.target, assignment.is_compound);
  if (access != nullptr && discarded && !is_elsewhere) {
    access->fold = assignment.fold;
    access->old_value = assignment.old_value;
  }
  // A stepped pointer is known no better after the step than before.
  return expression.isGLValue() ? target : contents(target, assignment.target->getType());
}

Value Tracer::either(const Value& a, const Value& b) {
  if (a.place == b.place) {
    return {.number = a.number == b.number ? a.number : Polynomial(),
            .place = a.place,
            .residue = a.exact() == b.exact() ? a.exact() : Polynomial(),
            .may_change = a.may_change && b.may_change};
  }
  if (a.place.kind != b.place.kind || a.place.root != b.place.root) return {};
  Value near = somewhere_near(a.place.subscripts.size() <= b.place.subscripts.size() ? a : b);
  near.place.by_name = a.place.by_name && b.place.by_name;
  near.place.irregular = true;
  near.place.is_view = a.place.is_view || b.place.is_view;
  return {.place = near.place};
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
