// Whether a loop may run in parallel, and what that takes.
#pragma once

#include "frontend/loops/effects.h"
#include "frontend/loops/points_to.h"

namespace jitrun::frontend {

struct Reduction {
  Root root;
  Operator op;
  const clang::Expr* first_use;
};

/// Two arrays that must be compared when the loop starts. If they overlap, it runs in order.
struct OverlapCheck {
  std::string a, b;   ///< As the loop's text can name them.
  bool same_is_safe;  ///< The proof holds if they are the very same view.

  friend auto operator<=>(const OverlapCheck&, const OverlapCheck&) = default;
};

struct Verdict {
  /// For a prange these are errors. For a plain loop, the first is why it stays serial.
  std::vector<Remark> obstacles;
  std::vector<Remark> warnings;
  /// Why the iterations, though they pass every other test, must run one after another.
  std::optional<Remark> in_order;

  std::vector<Reduction> reductions;
  std::set<OverlapCheck> checks;
  std::set<std::string> wrong_steps;  ///< It runs in order if any of these tests holds.
  /// The arrays through which alone the loop reaches their memory, where it matters.
  std::set<const clang::ValueDecl*> distinct;
  /// Those of `distinct` whose memory iteration i reaches only as row or element [i].
  std::set<const clang::ValueDecl*> by_row;
  /// The variables that iterations must share, not copy. Null stands for `*this`.
  std::set<const clang::ValueDecl*> shared;
  bool streams = false;  ///< Iteration i touches only element i of each array, or a fixed one.
};

Verdict judge(const CountedLoop& loop, const Effects& effects, const PointsTo& points_to);

/// Whether two accesses to one array surely touch different elements in different iterations.
bool never_meet(const IndexRange& loop, const MemoryAccess& a, const MemoryAccess& b);

/// Where a root lives, or for memory, what it refers to.
Objects objects_of(const AccessPath& place, const PointsTo& points_to);

}  // namespace jitrun::frontend
