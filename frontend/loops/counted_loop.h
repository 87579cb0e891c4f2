// Recognises the loops whose iterations can be counted before they start.
#pragma once

#include <variant>

#include "frontend/loops/mutations.h"

namespace jitrun::frontend {

/// `for (auto i : prange(...))`, or `for (int i = first; i < bound; i += step)` and its kin.
struct CountedLoop {
  const clang::Stmt* loop = nullptr;
  const clang::Stmt* body = nullptr;
  const clang::VarDecl* index = nullptr;
  const clang::Expr* range = nullptr;  ///< For a prange.
  // Any of these may be null: `first` for 0, `step` for 1, `bound` if the prange is made elsewhere.
  const clang::Expr* first = nullptr;
  const clang::Expr* bound = nullptr;
  const clang::Expr* step = nullptr;
  bool subtracts_step = false;
  bool inclusive = false;
  int direction = 1;               ///< 1 or -1; 0 if a prange's step decides at run time.
  std::int64_t constant_step = 0;  ///< With its sign, or 0 if it is not constant.

  bool is_prange() const { return range != nullptr; }
  const clang::FunctionDecl& function() const {
    return *llvm::cast<clang::FunctionDecl>(index->getParentFunctionOrMethod());
  }
};

bool is_loop(const clang::Stmt& code);
bool is_prange_loop(const clang::Stmt& code);
/// Of code that is_loop().
const clang::Stmt* body_of(const clang::Stmt& loop);

/// The loop, or why `code`, which is_loop(), is not counted.
std::variant<CountedLoop, std::string> recognize(const clang::Stmt& code, Mutations& mutations);

/// Whether passing the end of the index's type is well defined, and so may be meant.
bool may_wrap(const CountedLoop& loop);

/// Whether its step is a constant, and its count follows from its bounds without wrapping around.
bool has_plain_steps(const CountedLoop& loop);

/// Whether the index surely moves from its start straight towards its bound. It may not where it
/// can wrap around, or where a `break` can end a loop whose step leads the wrong way.
bool is_monotonic(const CountedLoop& loop);

/// The first `break`, `return` or `goto` that leaves the loop with this body, or null.
const clang::Stmt* find_exit(const clang::Stmt& body);
/// Whether one of those, or a `continue`, may leave the statement.
bool jumps_out(const clang::Stmt& code);

}  // namespace jitrun::frontend
