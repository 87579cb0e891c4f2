#include "frontend/loops/schedule/spreading.h"

#include <clang/AST/ASTLambda.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {

const clang::FunctionDecl* SpreadingTask::helper_called_by(const clang::Stmt& code) const {
  const auto* expression = llvm::dyn_cast<clang::CallExpr>(&code);
  if (expression == nullptr) return nullptr;
  const Call call(*expression);
  const clang::FunctionDecl* callee = call.callee;
  const bool may_change =
      callee != nullptr && !call.is_virtual && callee->hasBody() && !is_library(*callee) &&
      !callee->isConstexpr() && !callee->isDefaulted() &&
      !clang::isLambdaCallOperator(static_cast<const clang::DeclContext*>(callee));
  return may_change && !frozen.contains(text_of(*callee)) ? callee : nullptr;
}

std::string InnerLoopsText::spell() const {
  return fmt::format("{0}InnerLoops<{1}, {2}>{{{{{0}longest({3}), {4}, {5}, {6}, {7}, {8}, {9}}}}}",
                     ours, shares_memory, has_ordered_sums, join(trips), largest_team,
                     is_contiguous, has_passes, is_uniform, may_fail, is_ragged);
}

}  // namespace jitrun::frontend
