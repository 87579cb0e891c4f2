#include "frontend/loops/counted_loop.h"

#include <clang/AST/Attr.h>
#include <bit>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr std::uint64_t longest_short_step = 1024;

std::int64_t constant_value(const Expr& expression, const ASTContext& context) {
  Expr::EvalResult result;
  if (expression.isValueDependent() || !expression.EvaluateAsInt(result, context)) return 0;
  return result.Val.getInt().isSignedIntN(32) ? result.Val.getInt().getExtValue() : 0;
}

CountedLoop recognize_prange(const CXXForRangeStmt& code) {
  CountedLoop loop{.loop = &code,
                   .body = code.getBody(),
                   .index = code.getLoopVariable(),
                   .range = code.getRangeInit(),
                   .direction = 0};
  const Expr* made = bare(loop.range);
  if (const auto* conversion = dyn_cast<CXXFunctionalCastExpr>(made)) {
    made = bare(conversion->getSubExpr());
  }
  const auto* call = dyn_cast<CXXConstructExpr>(made);
  if (call == nullptr) return loop;
  const unsigned count = call->getNumArgs();
  loop.first = count > 1 ? call->getArg(0) : nullptr;
  loop.bound = call->getArg(count > 1 ? 1 : 0);
  loop.step = count > 2 ? call->getArg(2) : nullptr;
  loop.constant_step = count > 2 ? constant_value(*loop.step, loop.index->getASTContext()) : 1;
  loop.direction =
      static_cast<int>(loop.constant_step > 0) - static_cast<int>(loop.constant_step < 0);
  return loop;
}

bool read_step(const Expr* increment, CountedLoop& loop) {
  const auto is_index = [&](const Expr* e) { return named_variable(e) == loop.index; };
  increment = increment != nullptr ? bare(increment) : nullptr;
  if (const auto* unary = dyn_cast_or_null<UnaryOperator>(increment)) {
    loop.subtracts_step = unary->isDecrementOp();
    return unary->isIncrementDecrementOp() && is_index(unary->getSubExpr());
  }
  const auto* binary = dyn_cast_or_null<BinaryOperator>(increment);
  if (binary == nullptr || !is_index(binary->getLHS())) return false;
  if (binary->getOpcode() == BO_Assign) {
    binary = dyn_cast<BinaryOperator>(bare(binary->getRHS()));
    if (binary == nullptr || !binary->isAdditiveOp() || !is_index(binary->getLHS())) return false;
  }
  const BinaryOperatorKind op = binary->getOpcode();
  loop.step = binary->getRHS();
  loop.subtracts_step = op == BO_Sub || op == BO_SubAssign;
  return (loop.subtracts_step || op == BO_Add || op == BO_AddAssign) &&
         loop.step->getType()->isIntegerType() && !mentions(loop.step, loop.index);
}

bool read_test(const Expr* test, CountedLoop& loop) {
  const auto* compare = test != nullptr ? dyn_cast<BinaryOperator>(bare(test)) : nullptr;
  if (compare == nullptr || !compare->isComparisonOp()) return false;
  const bool reversed = named_variable(compare->getLHS()) != loop.index;
  if (reversed && named_variable(compare->getRHS()) != loop.index) return false;
  loop.bound = reversed ? compare->getLHS() : compare->getRHS();
  const BinaryOperatorKind op =
      reversed ? BinaryOperator::reverseComparisonOp(compare->getOpcode()) : compare->getOpcode();
  loop.inclusive = op == BO_LE || op == BO_GE;
  if (op == BO_NE) {
    loop.direction = static_cast<int>(loop.constant_step);
    // An unsigned index may reach its bound by wrapping round, unless its lower end is 0.
    const Expr& low = *(loop.direction > 0 ? loop.first : loop.bound);
    const auto lowest = low.getIntegerConstantExpr(loop.index->getASTContext());
    if (std::abs(loop.constant_step) != 1 || (may_wrap(loop) && !(lowest && lowest->isZero())))
      return false;
  } else if (compare->isRelationalOp()) {
    loop.direction = op == BO_LT || op == BO_LE ? 1 : -1;
  } else {
    return false;
  }
  const QualType compared = loop.bound->getType();
  return compared->isIntegerType() && loop.index->getASTContext().getTypeSize(compared) <= 64 &&
         !mentions(loop.bound, loop.index);
}

const Stmt* find_break(const Stmt& body) {
  const Stmt* found = nullptr;
  walk(&body, [&](const Stmt& part) {
    if (found == nullptr && isa<BreakStmt>(part)) found = &part;
    return !is_loop(part) && !isa<SwitchStmt, LambdaExpr>(part);
  });
  return found;
}

}  // namespace

bool is_loop(const Stmt& code) { return isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(code); }

bool is_prange_loop(const Stmt& code) {
  const auto* loop = dyn_cast<CXXForRangeStmt>(&code);
  return loop != nullptr && is_our_class(loop->getRangeInit()->getType(), "prange");
}

const Stmt* body_of(const Stmt& loop) {
  if (const auto* plain = dyn_cast<ForStmt>(&loop)) return plain->getBody();
  if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&loop)) return ranged->getBody();
  return isa<WhileStmt>(loop) ? cast<WhileStmt>(loop).getBody() : cast<DoStmt>(loop).getBody();
}

std::variant<CountedLoop, std::string> recognize(const Stmt& code, Mutations& mutations) {
  if (is_prange_loop(code)) return recognize_prange(cast<CXXForRangeStmt>(code));
  const auto* plain = dyn_cast<ForStmt>(&code);
  if (plain == nullptr) return "it is not a counted for loop";

  const auto* start = dyn_cast_or_null<DeclStmt>(plain->getInit());
  const auto* index =
      start && start->isSingleDecl() ? dyn_cast<VarDecl>(start->getSingleDecl()) : nullptr;
  if (index == nullptr || !index->hasInit() || !index->hasLocalStorage() ||
      index->hasAttr<CleanupAttr>() || mentions(index->getInit(), index)) {
    return "it does not declare one index of its own";
  }
  const std::string name = index->getNameAsString();
  const ASTContext& context = index->getASTContext();
  const QualType type = index->getType();
  if (!type->isIntegerType() || type.isVolatileQualified() || context.getTypeSize(type) < 32 ||
      context.getTypeSize(type) > 64) {
    return fmt::format("its index '{}' is not a 32- or 64-bit integer", name);
  }

  CountedLoop loop{
      .loop = plain, .body = plain->getBody(), .index = index, .first = index->getInit()};
  if (!read_step(plain->getInc(), loop))
    return fmt::format("it does not add a fixed step to '{}'", name);
  loop.constant_step = loop.step != nullptr ? constant_value(*loop.step, context) : 1;
  if (loop.subtracts_step) loop.constant_step = -loop.constant_step;
  if (!read_test(plain->getCond(), loop) || loop.constant_step * loop.direction < 0) {
    return fmt::format("it does not run '{}' towards a fixed integer bound", name);
  }
  if (mutations.within(*loop.body, *index) != Mutation::none) {
    return fmt::format("its body may change the index '{}'", name);
  }
  return loop;
}

bool may_wrap(const CountedLoop& loop) {
  const QualType index = loop.index->getType();
  const auto is_unsigned = [](const Expr* operand) {
    return operand != nullptr && operand->getType()->isUnsignedIntegerType();
  };
  return index->isUnsignedIntegerType() || is_unsigned(loop.bound) || is_unsigned(loop.step);
}

bool has_plain_steps(const CountedLoop& loop) {
  if (loop.constant_step == 0) return false;
  if (loop.is_prange() || std::abs(loop.constant_step) == 1) return true;
  const ASTContext& context = loop.index->getASTContext();
  return !may_wrap(loop) &&
         context.getTypeSize(loop.step->getType()) <= context.getTypeSize(loop.index->getType());
}

bool is_monotonic(const CountedLoop& loop) {
  if (loop.is_prange()) return true;
  const bool has_exit = find_exit(*loop.body) != nullptr;
  if (loop.constant_step == 0) return !may_wrap(loop) && !has_exit;
  const QualType type = loop.index->getType();
  if (type->isSignedIntegerType()) return true;
  const ASTContext& context = loop.index->getASTContext();
  const std::uint64_t pace = std::abs(loop.constant_step);
  if (pace == 1 && !loop.inclusive) return true;
  // With a step that divides the size of its type, an index that wrapped once would do so for ever.
  if (std::has_single_bit(pace) && !has_exit) return true;
  // In 64 bits, it is too far from a small start up to the end, or from the end back down.
  if (context.getTypeSize(type) < 64) return false;
  if (loop.constant_step < 0) return !has_exit && pace <= longest_short_step;
  const auto first = loop.first->getIntegerConstantExpr(context);
  return pace > 1 || (first && first->isIntN(32));
}

const Stmt* find_exit(const Stmt& body) {
  const Stmt* found = find_break(body);
  SmallVector<const GotoStmt*> jumps;
  llvm::SmallPtrSet<const LabelDecl*, 4> labels;
  walk(&body, [&](const Stmt& part) {
    if (found == nullptr && isa<ReturnStmt, IndirectGotoStmt>(part)) found = &part;
    if (const auto* jump = dyn_cast<GotoStmt>(&part)) jumps.push_back(jump);
    if (const auto* label = dyn_cast<LabelStmt>(&part)) labels.insert(label->getDecl());
    return !isa<LambdaExpr>(part);
  });
  for (const GotoStmt* jump : jumps) {
    if (found == nullptr && !labels.contains(jump->getLabel())) found = jump;
  }
  return found;
}

bool jumps_out(const Stmt& code) {
  bool found = find_exit(code) != nullptr;
  walk(&code, [&](const Stmt& part) {
    found |= isa<ContinueStmt>(part);
    return !is_loop(part) && !isa<LambdaExpr>(part);
  });
  return found;
}

}  // namespace jitrun::frontend
