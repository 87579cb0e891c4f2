#include "frontend/mistakes.h"

#include <set>

#include "frontend/host_functions.h"
#include "frontend/loops/mutations.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// The value of `2` or `-2`, as written out: what a macro or a template supplies may vary.
std::optional<std::int64_t> written_integer(const Expr& expression) {
  const Expr* plain = expression.IgnoreParens();
  while (const auto* conversion = dyn_cast<ImplicitCastExpr>(plain))
    plain = conversion->getSubExpr()->IgnoreParens();
  if (const auto* sign = dyn_cast<UnaryOperator>(plain); sign && sign->getOpcode() == UO_Minus) {
    const auto size = written_integer(*sign->getSubExpr());
    return size ? std::optional(-*size) : std::nullopt;
  }
  const auto* literal = dyn_cast<IntegerLiteral>(plain);
  if (literal == nullptr || literal->getLocation().isMacroID()) return std::nullopt;
  return static_cast<std::int64_t>(literal->getValue().getLimitedValue(INT64_MAX));
}

// The quotient of `1 / 2` and the like, where a remainder is dropped.
std::optional<std::int64_t> truncated_quotient(const Expr& expression) {
  const auto* division = dyn_cast<BinaryOperator>(expression.IgnoreParens());
  if (division == nullptr || division->getOpcode() != BO_Div) return std::nullopt;
  const auto dividend = written_integer(*division->getLHS());
  const auto divisor = written_integer(*division->getRHS());
  if (!dividend || divisor.value_or(0) == 0 || *dividend % *divisor == 0) return std::nullopt;
  return *dividend / *divisor;
}

// Whether a floating value surely has no fraction, as `floor(x) + 1` has none.
bool is_whole(const Expr& expression) {
  const Expr& value = *bare(&expression);
  const auto are_whole = [](auto&& operands) {
    return llvm::all_of(operands, [](const Stmt* part) { return is_whole(*cast<Expr>(part)); });
  };
  if (const auto* literal = dyn_cast<FloatingLiteral>(&value))
    return literal->getValue().isInteger();
  if (const auto* call = dyn_cast<CallExpr>(&value)) {
    if (is_our_function(call->getDirectCallee(),
                        "floor floorf ceil ceilf round roundf trunc truncf "
                        "rint rintf nearbyint nearbyintf"))
      return true;
    if (is_our_function(call->getDirectCallee(), "min max fmin fminf fmax fmaxf abs fabs fabsf"))
      return are_whole(call->arguments());
  }
  const auto* binary = dyn_cast<BinaryOperator>(&value);
  const auto* unary = dyn_cast<UnaryOperator>(&value);
  if ((binary != nullptr && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul)) ||
      (unary != nullptr && unary->getOpcode() == UO_Minus) || isa<ConditionalOperator>(value))
    return are_whole(value.children());
  return value.getType()->isIntegralOrEnumerationType();
}

// Whether evaluating it twice surely gives one value.
bool is_repeatable(const Expr& expression, const ASTContext& context) {
  bool repeats = !expression.HasSideEffects(context, /*IncludePossibleEffects=*/false);
  walk(&expression, [&](const Stmt& part) {
    if (const auto* call = dyn_cast<CallExpr>(&part)) {
      const Expr* object = Call(*call).object;
      repeats &= object != nullptr && is_ndarray(object->getType());
    }
    repeats &= !isa<Expr>(part) || !cast<Expr>(part).getType().isVolatileQualified();
    return repeats;
  });
  return repeats;
}

class MistakeFinder {
 public:
  MistakeFinder(const ASTContext& context, const Settings& settings)
      : context_(context),
        assumes_no_nan_(has_flag(settings, "nnan")),
        assumes_finite_(assumes_no_nan_ || has_flag(settings, "ninf")) {}

  // Goes on to the globals' initialisers and the default values that the code uses.
  void search(const Stmt* code) {
    if (code == nullptr || !searched_.insert(code).second) return;
    walk(code, [&](const Stmt& part) {
      if (const auto* branch = dyn_cast<IfStmt>(&part); branch && branch->isConstexpr()) {
        search(branch->getInit());
        search(branch->getNondiscardedCase(context_).value_or(nullptr));
        return false;
      }
      check(part);
      const auto* expression = dyn_cast<Expr>(&part);
      if (expression == nullptr) return true;
      if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(part))
        search(stood_for(*expression).value_or(nullptr));
      const auto* variable = dyn_cast_or_null<VarDecl>(expression->getReferencedDeclOfCallee());
      if (variable != nullptr && variable->hasGlobalStorage() && !is_library(*variable))
        search(variable->getAnyInitializer());
      return !isa<LambdaExpr>(part) && !is_inert(*expression);
    });
  }

  std::vector<Diagnostic> warnings;

 private:
  void check(const Stmt& code) {
    if (const auto* call = dyn_cast<CallExpr>(&code); call && call->getDirectCallee() != nullptr) {
      check_defined(*call);
      check_classification(*call);
      check_indices(Call(*call));
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&code)) {
      check_accumulator(*binary);
      check_self_comparison(*binary);
      if (truncated_quotient(*binary) == 0) warn_of_quotient(*binary);
    } else if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&code)) {
      if (conversion->getCastKind() == CK_IntegralToFloating &&
          truncated_quotient(*conversion->getSubExpr()))
        warn_of_quotient(*conversion->getSubExpr()->IgnoreParens());
    }
  }

  static bool has_flag(const Settings& settings, std::string_view flag) {
    return traits(settings.target).has_fastmath_flags &&
           llvm::is_contained(settings.fastmath, flag);
  }

  void warn(SourceLocation place, std::string message) {
    if (reported_.insert(place).second)  // Once for all of a template's instantiations.
      warnings.push_back(
          locate(context_.getSourceManager(), place, std::move(message), Severity::warning));
  }

  void check_defined(const CallExpr& call) const {
    const FunctionDecl& callee = *call.getDirectCallee();
    if (callee.isDefined() || is_host_function(&callee) || callee.isPureVirtual() ||
        callee.isTrivial() || callee.isExternC() || is_library(callee)) {
      return;
    }
    throw Rejection(
        locate(context_.getSourceManager(), call.getBeginLoc(),
               fmt::format("'{}' is called but never defined", callee.getNameAsString())));
  }

  // Whether it may be the result of arithmetic, and not just what memory or a parameter held.
  bool is_computed(const Expr& expression) {
    const Expr* value = bare(expression.IgnoreParenCasts());
    const auto* variable = dyn_cast_or_null<VarDecl>(named_variable(value));
    if (variable == nullptr || !variable->hasLocalStorage()) return value->isPRValue();
    return mutations_.of(*variable) != Mutation::none ||
           (!isa<ParmVarDecl>(variable) && variable->hasInit() &&
            !mentions(variable->getInit(), variable) && is_computed(*variable->getInit()));
  }

  void check_classification(const CallExpr& call) {
    if (!assumes_finite_ || !is_our_function(call.getDirectCallee(), "isnan isinf isfinite") ||
        !is_computed(*call.getArg(0)))
      return;
    warn(call.getBeginLoc(),
         fmt::format("fastmath assumes that arithmetic meets no NaN or infinity, "
                     "so {} is reliable only on values read from memory",
                     call.getDirectCallee()->getNameAsString()));
  }

  void check_self_comparison(const BinaryOperator& test) {
    if (!assumes_no_nan_ || !test.isEqualityOp() || !test.getLHS()->getType()->isFloatingType())
      return;
    std::array<llvm::FoldingSetNodeID, 2> sides;
    bare(test.getLHS())->Profile(sides[0], context_, true);
    bare(test.getRHS())->Profile(sides[1], context_, true);
    if (sides[0] != sides[1] || !is_repeatable(*test.getLHS(), context_)) return;
    warn(test.getBeginLoc(),
         fmt::format("fastmath assumes that there is no NaN, so '{}' is always {}. Use isnan on a "
                     "value read from memory, or leave nnan out of fastmath",
                     source_text(context_, test), test.getOpcode() == BO_EQ));
  }

  void check_indices(const Call& call) {
    if (call.object == nullptr || !is_ndarray(call.object->getType()) ||
        !call.callee->isOverloadedOperator())
      return;
    for (const auto& [axis, index] : llvm::enumerate(call.arguments)) {
      const auto value = written_integer(*index);
      if (value.value_or(0) >= 0) continue;
      warn(index->getBeginLoc(),
           fmt::format("the index {} is out of bounds: a negative index does not count from the "
                       "end. Write {}.shape({}) - {}",
                       *value, source_text(context_, *call.object), axis, -value.value_or(0)));
    }
  }

  // auto s = 0; ... s += x[i];
  void check_accumulator(const BinaryOperator& assignment) {
    if (!assignment.isAssignmentOp()) return;
    const auto* variable = dyn_cast_or_null<VarDecl>(named_variable(assignment.getLHS()));
    if (variable == nullptr || variable->getType()->getContainedAutoType() == nullptr ||
        !variable->hasInit() || !bare(assignment.getRHS())->getType()->isFloatingType() ||
        (is_whole(*assignment.getRHS()) && assignment.getOpcode() != BO_DivAssign)) {
      return;
    }
    const Expr* start = variable->getInit();
    if (const auto* list = dyn_cast<InitListExpr>(start); list && list->getNumInits() == 1)
      start = list->getInit(0);
    if (!written_integer(*start)) return;
    warn(variable->getLocation(),
         fmt::format("'{}' is an integer, since it starts as {}, so '{}' drops the fraction. Start "
                     "it as {}.0, or name its type",
                     variable->getNameAsString(), source_text(context_, *start),
                     source_text(context_, assignment), written_integer(*start).value_or(0)));
  }

  void warn_of_quotient(const Expr& division) {
    const auto& operands = cast<BinaryOperator>(division);
    warn(division.getBeginLoc(),
         fmt::format("'{}' divides integers, and so is {}. Write {}.0 / {}",
                     source_text(context_, division), truncated_quotient(division).value_or(0),
                     written_integer(*operands.getLHS()).value_or(0),
                     written_integer(*operands.getRHS()).value_or(0)));
  }

  const ASTContext& context_;
  bool assumes_no_nan_;
  bool assumes_finite_;
  std::set<SourceLocation> reported_;
  std::set<const Stmt*> searched_;
  Mutations mutations_;
};

}  // namespace

std::vector<Diagnostic> find_mistakes(ArrayRef<const FunctionDecl*> functions,
                                      const Settings& settings) {
  MistakeFinder finder(functions[0]->getASTContext(), settings);
  for (const FunctionDecl* function : functions) {
    if (is_library(*function)) continue;
    for (const Stmt* code : code_of(*function)) finder.search(code);
  }
  return std::move(finder.warnings);
}

}  // namespace jitrun::frontend
