// What the compiler tells an array form's wrapper about the user's function. The wrapper leaves a
// call of ours short of arguments, and the rewriting adds them.
#pragma once

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

struct Completion {
  const clang::CallExpr* call;
  std::vector<std::int64_t> arguments;
};

/// A call of our function `name` that `entry` makes outside its loops, or null.
inline const clang::CallExpr* find_question(const clang::FunctionDecl& entry,
                                            std::string_view name) {
  const clang::CallExpr* found = nullptr;
  walk(entry.getBody(), [&](const clang::Stmt& code) {
    const auto* call = dyn_cast<clang::CallExpr>(&code);
    if (call != nullptr && is_our_function(call->getDirectCallee(), name)) found = call;
    return !isa<clang::ForStmt, clang::CXXForRangeStmt>(code);
  });
  return found;
}

}  // namespace jitrun::frontend
