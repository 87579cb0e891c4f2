// What a loop's body takes from the function around it, and whether a GPU can be given that.
#pragma once

#include "frontend/loops/verdict.h"

namespace jitrun::frontend {

struct Capture {
  const clang::ValueDecl* variable;  ///< Null for `this`.
  const clang::Expr* first_use;
  bool by_reference;
};

/// For the nest of loops whose outermost has these `effects` and `verdict`, in order of first use.
/// `function` holds the nest.
std::vector<Capture> find_captures(llvm::ArrayRef<CountedLoop> nest,
                                   const clang::FunctionDecl& function, const Effects& effects,
                                   const Verdict& verdict, const PointsTo& points_to,
                                   Mutations& mutations, bool for_gpu);

/// The first thing that the loop uses and that the host and the GPU cannot share.
std::optional<Doubt> find_unshareable(llvm::ArrayRef<Capture> captures, const Effects& effects,
                                      const PointsTo& points_to);

}  // namespace jitrun::frontend
