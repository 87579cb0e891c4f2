#include "frontend/source/workload.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "frontend/clang/ast.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr double operations_in_math = 30;
constexpr double most_operations = 1e12;

// The count of `for (int i = 0; i < 100; ++i)`, or near enough.
std::optional<double> constant_trips(const Stmt& loop, const ASTContext& context) {
  const auto* counted = dyn_cast<ForStmt>(&loop);
  const auto* test =
      dyn_cast_or_null<BinaryOperator>(counted != nullptr ? counted->getCond() : nullptr);
  if (test == nullptr || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE) ||
      test->getRHS()->isValueDependent() || test->getRHS()->containsErrors()) {
    return std::nullopt;
  }
  const auto bound = test->getRHS()->getIntegerConstantExpr(context);
  return bound ? std::optional(std::max(bound->roundToDouble(bound->isSigned()), 1.0))
               : std::nullopt;
}

class WorkloadEstimator {
 public:
  explicit WorkloadEstimator(const ASTContext& context) : context_(context) {}

  Workload of(const FunctionDecl& function) {
    const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    const Stmt* body = (pattern != nullptr ? pattern : &function)->getBody();
    // What has no source is a math function. A recursive call counts as one too.
    const Workload opaque{operations_in_math};
    if (body == nullptr) return opaque;
    const auto [known, is_new] = known_.try_emplace(body, opaque);
    if (is_new) known->second = of(*body);
    return known->second;
  }

 private:
  // The deepest loops outweigh all the rest.
  static void add(Workload& sum, const Workload& part) {
    if (part.depth > sum.depth) sum = {0, part.depth};
    if (part.depth == sum.depth)
      sum.operations = std::min(sum.operations + part.operations, most_operations);
  }

  Workload of(const Stmt& code) {
    Workload sum;
    walk(&code, [&](const Stmt& part) {
      if (const Stmt* body = body_if_loop(part)) {
        Workload loop = of(*body);
        const auto trips = constant_trips(part, context_);
        add(sum, {(loop.operations + 1) * trips.value_or(1), loop.depth + (trips ? 0 : 1)});
        return false;
      }
      if (const auto* call = dyn_cast<CallExpr>(&part)) add(sum, of_callee(*call));
      if (isa<BinaryOperator, ArraySubscriptExpr>(part)) add(sum, {1});
      return true;
    });
    return sum;
  }

  static const Stmt* body_if_loop(const Stmt& code) {
    if (const auto* loop = dyn_cast<ForStmt>(&code)) return loop->getBody();
    if (const auto* loop = dyn_cast<CXXForRangeStmt>(&code)) return loop->getBody();
    if (const auto* loop = dyn_cast<WhileStmt>(&code)) return loop->getBody();
    const auto* loop = dyn_cast<DoStmt>(&code);
    return loop != nullptr ? loop->getBody() : nullptr;
  }

  Workload of_callee(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    const auto* overloads = dyn_cast<OverloadExpr>(call.getCallee()->IgnoreParenImpCasts());
    if (overloads != nullptr && overloads->getNumDecls() != 0)
      callee = (*overloads->decls_begin())->getUnderlyingDecl()->getAsFunction();
    if (callee == nullptr) return {1};
    if (!is_ours(*callee)) return of(*callee);
    const bool is_cheap = isa<CXXMethodDecl>(callee) || callee->getIdentifier() == nullptr ||
                          is_one_of(callee->getName(), "abs fabs fabsf fma fmaf max min fmax fmin");
    return {is_cheap ? 1 : operations_in_math};
  }

  bool is_ours(const FunctionDecl& function) const {
    return function.isFromASTFile() || function.isImplicit() ||
           context_.getSourceManager().isInSystemHeader(function.getLocation());
  }

  const ASTContext& context_;
  std::map<const Stmt*, Workload> known_;
};

}  // namespace

Workload estimate_workload(const FunctionDecl& function) {
  return WorkloadEstimator(function.getASTContext()).of(function);
}

}  // namespace jitrun::frontend
