// Recognises a sum that an inner loop builds up in one element of an array:
//
//   for (int j = 0; j < n; ++j) y[i] += a(i, j) * x[j];
//
// That is no valid parallel loop, so its additions keep their order. But a team can still compute
// the terms side by side, which makes their loads coalesce, for its leader to add them up.
#pragma once

#include "frontend/loops/facts.h"

namespace jitrun::frontend {

struct OrderedSum {
  const clang::Expr* target;
  const clang::Expr* old_value;  ///< The `y[i]` on the right of `y[i] = y[i] + e`, or null.
  clang::QualType term;          ///< The type in which it adds.
};

/// Those that every iteration adds to once, and that nothing else in the loop touches. Changes
/// `effects` as if each iteration stored its terms in places of its own.
std::vector<OrderedSum> take_ordered_sums(const CountedLoop& loop, Effects& effects);

}  // namespace jitrun::frontend
