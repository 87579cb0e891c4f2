// Proves that two subscripts never meet in different iterations of a loop.
#pragma once

#include <span>

#include "frontend/loops/polynomial.h"

namespace jitrun::frontend {

/// The values that a loop's index takes. A bound may be unknown, or mention outer indices.
struct IndexRange {
  std::string symbol;
  Polynomial lowest;
  Polynomial highest;
  Polynomial stride;  ///< At least 1, whichever way the loop runs.

  friend bool operator==(const IndexRange&, const IndexRange&) = default;
};

/// A subscript, with the loops between it and the loop in question, outermost first.
struct Subscript {
  const Polynomial& value;
  std::span<const IndexRange> inner_loops;
};

/// False means only that no proof was found.
bool never_meet(const IndexRange& loop, const Subscript& a, const Subscript& b);

}  // namespace jitrun::frontend
