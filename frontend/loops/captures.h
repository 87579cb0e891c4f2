// What a loop's body takes from the function around it, and whether a GPU can be given that.
//
// A copy is faster than a reference, and is all that a GPU can have. It is made only where the body
// provably cannot tell it from the original.
#pragma once

#include "frontend/loops/verdict.h"

namespace jitrun::frontend {

struct Capture {
  const clang::ValueDecl* variable;  ///< Null for `this`.
  const clang::Expr* first_use;
  bool by_reference;
  bool address_matters = false;  ///< The loop could tell any stand-in from the variable itself.
  bool is_written = false;       ///< Or may be, other than as a reduction.
  bool copied_as_const = false;  ///< Else a constructor template would make the copy.
};

/// For the nest of loops whose outermost has these `effects` and `verdict`, in order of first use.
/// `function` holds the nest. A variable of more than `largest_copy` bytes is not copied.
std::vector<Capture> find_captures(llvm::ArrayRef<CountedLoop> nest,
                                   const clang::FunctionDecl& function, const Effects& effects,
                                   const Verdict& verdict, const PointsTo& points_to,
                                   Mutations& mutations, std::int64_t largest_copy);

/// Why the body would not mean the same as a lambda with these captures and with private copies of
/// what it reduces, if it would not.
std::optional<Remark> find_tie_to_function(const clang::Stmt& body,
                                           llvm::ArrayRef<Capture> captures, const Effects& effects,
                                           const Verdict& verdict, const PointsTo& points_to,
                                           Mutations& mutations);

/// The first thing that the loop uses and that the host and the GPU cannot share.
std::optional<Remark> find_unshareable(const clang::Stmt& body, llvm::ArrayRef<Capture> captures,
                                       const Effects& effects, const PointsTo& points_to);
/// The same, for a call of one of the library's algorithms.
std::optional<Remark> find_unshareable(const clang::CallExpr& algorithm, const PointsTo& points_to);

}  // namespace jitrun::frontend
