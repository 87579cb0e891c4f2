// The first step in recognising a contraction: its loops, and the statements between them.
#pragma once

#include "frontend/loops/schedule/contraction.h"

namespace jitrun::frontend {

/// Fills in the axes, with every parallel one as a batch, and the statements. `definitions` gets
/// each declaration outside the loop over columns, and in between the loops over depth. Nothing if
/// the loops have another shape.
std::optional<Contraction> outline_contraction(const ParallelNest& nest, LoopFacts& facts);

}  // namespace jitrun::frontend
