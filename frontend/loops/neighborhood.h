// Finds how far a stencil function reads from its centre.
//
// A stencil's wrapper calls `interior(out, low, high, ...)`, with a pair for each axis if the
// neighborhood option gave them. If it did not, the rewriting adds the pairs that are found here.
#pragma once

#include "frontend/loops/completion.h"
#include "frontend/loops/effects.h"

namespace jitrun::frontend {

/// Returns nothing unless `entry` is a wrapper that lacks them. Throws Rejection for an offset that
/// has no constant bounds, or that lies outside the pairs given.
std::optional<Completion> infer_neighborhood(const clang::FunctionDecl& entry,
                                             Mutations& mutations);

}  // namespace jitrun::frontend
