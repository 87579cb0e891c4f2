#include "frontend/loops/update.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// An operator or a call, whether the language or one of our number classes provides it.
struct Operation {
  BinaryOperatorKind kind = BO_Comma;  // For min and max, meaningless.
  SmallVector<const Expr*, 2> operands;
  std::optional<Operator> family;
  bool compares = false;  // It is std::min or std::max, which pick by `<` alone.
};

std::optional<Operator> family_of(BinaryOperatorKind kind) {
  if (BinaryOperator::isCompoundAssignmentOp(kind))
    kind = BinaryOperator::getOpForCompoundAssignment(kind);
  switch (kind) {
    case BO_Add:
    case BO_Sub: return Operator::add;
    case BO_Mul: return Operator::multiply;
    case BO_And: return Operator::bit_and;
    case BO_Or: return Operator::bit_or;
    case BO_Xor: return Operator::bit_xor;
    default: return std::nullopt;
  }
}

Operation as_operation(const Expr& expression) {
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
    return {
        binary->getOpcode(), {binary->getLHS(), binary->getRHS()}, family_of(binary->getOpcode())};
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
    if (unary->isIncrementDecrementOp())
      return {BO_AddAssign, {unary->getSubExpr()}, Operator::add};
  }
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression)) {
    if (call->isInfixBinaryOp() && is_number(call->getArg(0)->getType()) &&
        is_number(call->getArg(1)->getType()) && is_ours(*call->getCalleeDecl())) {
      const BinaryOperatorKind kind = BinaryOperator::getOverloadedOpcode(call->getOperator());
      return {kind, {call->getArg(0), call->getArg(1)}, family_of(kind)};
    }
  }
  Operation operation;
  const auto* call = dyn_cast<CallExpr>(&expression);
  if (call == nullptr || !extremum(call->getDirectCallee())) return operation;
  if (call->getNumArgs() == 2 && is_number(call->getArg(1)->getType())) {
    operation.operands.assign(call->arg_begin(), call->arg_end());
  } else if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(bare(call->getArg(0)));
             list != nullptr && (call->getNumArgs() == 1 || call->getArg(1)->isDefaultArgument())) {
    llvm::append_range(operation.operands, cast<InitListExpr>(bare(list->getSubExpr()))->inits());
  }
  operation.family = extremum(call->getDirectCallee());
  operation.compares = call->getDirectCallee()->isInStdNamespace();
  return operation;
}

class Matcher {
 public:
  Matcher(const Expr& target, const ASTContext& context)
      : target_(*bare(&target)), context_(context) {
    target_.Profile(identity_, context, true);
  }

  bool is_target(const Expr& expression) const {
    if (expression.getStmtClass() != target_.getStmtClass()) return false;
    llvm::FoldingSetNodeID identity;
    expression.Profile(identity, context_, true);
    return identity == identity_;
  }

  // Follows operations of one family down to the target, collecting the other operands.
  bool match(const Expr& value, Assignment& out) const {
    const Expr& node = *bare(&value);
    if (is_target(node)) {
      out.old_value = &node;
      return out.fold.op.has_value();
    }
    const Operation operation = as_operation(node);
    if (!operation.family || BinaryOperator::isAssignmentOp(operation.kind) ||
        out.fold.op.value_or(*operation.family) != operation.family) {
      return false;
    }
    const std::size_t candidates = operation.kind == BO_Sub ? 1 : operation.operands.size();
    for (std::size_t k = 0; k < candidates; ++k) {
      Assignment deeper = out;
      deeper.fold.op = operation.family;
      if (!match(*operation.operands[k], deeper) || !check_types(node.getType(), deeper)) continue;
      if (operation.compares && !node.getType()->isIntegerType()) {
        deeper.fold.keeps_nan_start = true;
        if (k != 0) deeper.fold.order = Fold::Order::restarts_at_nan;
      }
      for (const Expr* other : operation.operands) {
        if (other != operation.operands[k]) deeper.operands.push_back(other);
      }
      out = std::move(deeper);
      return true;
    }
    return false;
  }

  // Whether steps computed in type `wide`, and then stored, still make a reduction.
  bool check_types(QualType wide, Assignment& out) const {
    const QualType type = target_.getType();
    if (!is_number(type) || !is_number(wide)) return false;
    const bool is_extremum = out.fold.op >= Operator::minimum;
    if (is_extremum && context_.getTypeSize(wide) < context_.getTypeSize(type))
      out.fold.order = Fold::Order::cuts_start;
    if (!type->isIntegerType()) return !is_extremum || !wide->isIntegerType();
    if (!wide->isIntegerType()) return false;
    if (type->isBooleanType() && out.fold.op <= Operator::multiply) return false;
    if (is_extremum || (type->isBooleanType() && out.fold.op == Operator::bit_xor)) {
      if (!ASTContext::hasSameUnqualifiedType(type, wide) && out.fold.order == Fold::Order::free)
        out.fold.order = Fold::Order::narrows;
    }
    return true;
  }

 private:
  const Expr& target_;
  const ASTContext& context_;
  llvm::FoldingSetNodeID identity_;
};

}  // namespace

std::string_view class_name(Operator op) {
  constexpr std::string_view names[] = {"Add",           "Multiply", "BitAnd",  "BitOr",
                                        "BitXor",        "Minimum",  "Maximum", "Extreme<false>",
                                        "Extreme<true>", "KeepBest", "InOrder"};
  return names[static_cast<int>(op)];
}

std::string_view symbol(Operator op) {
  constexpr std::string_view symbols[] = {
      "+", "*", "&", "|", "^", "min", "max", "minimum", "maximum", "update", "steps in order"};
  return symbols[static_cast<int>(op)];
}

std::optional<Operator> extremum(const FunctionDecl* callee) {
  if (is_our_function(callee, "min fmin fminf __hmin")) return Operator::minimum;
  if (is_our_function(callee, "max fmax fmaxf __hmax")) return Operator::maximum;
  if (is_our_function(callee, "minimum")) return Operator::nan_minimum;
  if (is_our_function(callee, "maximum")) return Operator::nan_maximum;
  return std::nullopt;
}

std::optional<Operator> atomic_operator(const FunctionDecl* callee) {
  if (is_our_function(callee, "atomicAdd atomicSub")) return Operator::add;
  if (is_our_function(callee, "atomicMin")) return Operator::minimum;
  if (is_our_function(callee, "atomicMax")) return Operator::maximum;
  if (is_our_function(callee, "atomicAnd")) return Operator::bit_and;
  if (is_our_function(callee, "atomicOr")) return Operator::bit_or;
  if (is_our_function(callee, "atomicXor")) return Operator::bit_xor;
  return std::nullopt;
}

std::optional<Assignment> as_assignment(const Expr& expression, const ASTContext& context) {
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(&expression);
      call != nullptr && is_our_function(call->getMethodDecl(), "update")) {
    return Assignment{.target = call->getImplicitObjectArgument(),
                      .operands = {call->getArg(0), call->getArg(1)},
                      .reads_target = true,
                      .fold = {Operator::best}};
  }
  const Operation operation = as_operation(expression);
  if (!BinaryOperator::isAssignmentOp(operation.kind)) return std::nullopt;
  Assignment assignment;
  assignment.target = operation.operands[0];
  const Matcher matcher(*assignment.target, context);
  const Expr* value = operation.operands.size() > 1 ? operation.operands[1] : nullptr;

  if (operation.kind == BO_Assign && value != nullptr) {
    walk(value, [&](const Stmt& part) {
      assignment.reads_target |= isa<Expr>(part) && matcher.is_target(cast<Expr>(part));
      return !assignment.reads_target;
    });
    if (assignment.reads_target && matcher.match(*value, assignment)) return assignment;
  } else {
    assignment.reads_target = assignment.is_compound = true;
    assignment.fold.op = operation.family;
    const Expr* typed = value != nullptr ? bare(value) : assignment.target;
    const QualType wide = typed->getType()->isEnumeralType() ? context.IntTy : typed->getType();
    if (!matcher.check_types(wide, assignment)) assignment.fold.op.reset();
  }
  if (value == nullptr) return assignment;
  assignment.operands.push_back(value);
  assignment.fold.truncates = assignment.reads_target &&
                              assignment.target->getType()->isIntegerType() &&
                              bare(value)->getType()->isFloatingType();
  return assignment;
}

}  // namespace jitrun::frontend
