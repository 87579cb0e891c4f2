// Decides, loop by loop, between a gang, LLVM's vectoriser and scalar code.
//
// The prelude gives each parallel loop a function, its sweep, written for one lane of a gang.
#pragma once

#include <map>
#include <string>

#include "targets/llvm/optimizer.h"

namespace jitrun::simd {

struct SweepOutcome {
  std::string function;  ///< The name of the scalar sweep.
  unsigned lanes;        ///< Of its gang, or 1.
  std::string reason;    ///< Why it has no gang. Empty if it is left to LLVM's vectoriser.
  bool has_inner_loop;
};

/// Before optimising. Without `widens`, all loops become scalar code here.
void prepare_sweeps(llvm::Module& module, bool widens);

/// The keys are the loops' numbers. `cores` is how many threads a loop should keep busy.
std::multimap<int, SweepOutcome> widen_sweeps(llvm::Module& module, codegen::Optimizer& optimizer,
                                              int cores);

/// Replaces the function that computes a tile with a gang, and settles __jitrun_tile_lanes.
void widen_tiles(llvm::Module& module, codegen::Optimizer& optimizer);

/// Once optimising is done.
void finish_sweeps(llvm::Module& module);

}  // namespace jitrun::simd
