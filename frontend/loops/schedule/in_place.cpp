#include "frontend/loops/schedule/in_place.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// It neither branches nor calls, but to index an ndarray.
bool is_straight_arithmetic(const Stmt& code) {
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&code))
    return is_ndarray(call->getArg(0)->getType()) && is_machine_number(call->getType());
  if (const auto* binary = dyn_cast<BinaryOperator>(&code)) {
    const bool divides =
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, binary->getOpcode());
    return !binary->isLogicalOp() && !(divides && binary->getType()->isIntegerType());
  }
  return isa<CompoundStmt, DeclStmt, DeclRefExpr, ParenExpr, UnaryOperator, CastExpr,
             IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr>(code);
}

}  // namespace

bool may_stay_in_place(const ParallelNest& nest) {
  constexpr int costliest = 200;  // It cannot be stopped midway.
  const Verdict& verdict = nest.verdict;
  if (nest.loops.size() != 1 || nest.cost > costliest || !nest.loops[0].is_prange() ||
      nest.loops[0].constant_step != 1 || !verdict.streams || verdict.in_order ||
      !verdict.reductions.empty() || !verdict.checks.empty()) {
    return false;
  }
  // LLVM knows that no store changes a local, and tests at run time whether two arrays overlap.
  const auto is_local = [](const Capture& capture) {
    const auto* variable = dyn_cast_or_null<VarDecl>(capture.variable);
    return variable != nullptr && !capture.by_reference && !variable->getType()->isReferenceType();
  };
  bool is_straight = true;
  walk(&nest.body(), [&](const Stmt& code) { return is_straight &= is_straight_arithmetic(code); });
  return is_straight && llvm::all_of(nest.captures, is_local);
}

}  // namespace jitrun::frontend
