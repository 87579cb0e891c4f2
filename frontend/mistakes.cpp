#include "frontend/mistakes.h"

#include <set>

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

class MistakeFinder {
 public:
  MistakeFinder(const ASTContext& context, const Settings& settings)
      : context_(context),
        assumes_no_nan_(has_flag(settings, "nnan")),
        assumes_finite_(assumes_no_nan_ || has_flag(settings, "ninf")) {}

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

  std::vector<Diagnostic> warnings;

 private:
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
    if (callee.isDefined() || callee.isExternC() || callee.isPureVirtual() || callee.isTrivial() ||
        is_ours(callee)) {
      return;
    }
    throw Rejection(
        locate(context_.getSourceManager(), call.getBeginLoc(),
               fmt::format("'{}' is called but never defined", callee.getNameAsString())));
  }

  void check_classification(const CallExpr& call) {
    if (!assumes_finite_ || !is_our_function(call.getDirectCallee(), "isnan isinf isfinite"))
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
    if (sides[0] != sides[1]) return;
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
        !variable->hasInit() || !written_integer(*variable->getInit()) ||
        !bare(assignment.getRHS())->getType()->isFloatingType()) {
      return;
    }
    warn(variable->getLocation(),
         fmt::format("'{}' is an integer, since it starts as {}, so '{}' drops the fraction. Start "
                     "it as {}.0, or name its type",
                     variable->getNameAsString(), source_text(context_, *variable->getInit()),
                     source_text(context_, assignment),
                     written_integer(*variable->getInit()).value_or(0)));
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
};

}  // namespace

std::vector<Diagnostic> find_mistakes(ArrayRef<const FunctionDecl*> functions,
                                      const Settings& settings) {
  MistakeFinder finder(functions[0]->getASTContext(), settings);
  for (const FunctionDecl* function : functions) {
    if (is_ours(*function)) continue;
    for (const Stmt* code : code_of(*function)) {
      walk(code, [&](const Stmt& part) {
        finder.check(part);
        return !isa<LambdaExpr>(part) && !(isa<Expr>(part) && is_inert(cast<Expr>(part)));
      });
    }
  }
  return std::move(finder.warnings);
}

}  // namespace jitrun::frontend
