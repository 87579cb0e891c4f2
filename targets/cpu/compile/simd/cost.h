// What the choice of lanes and the estimate of a gang's gain both know about code.
//
// Costs are in simple instructions, of which a core does about four in a cycle.
#pragma once

#include "targets/cpu/compile/simd/shapes.h"

namespace jitrun::simd {

/// The trip count assumed for a loop whose count is not a constant.
inline constexpr double guessed_trips = 32;

double scalar_cost(const Instruction& instruction);
/// The size of the value that the instruction stores, compares or produces.
unsigned bytes_of(const Instruction& instruction);
/// Whether a gang must do it for one lane after another.
bool is_serial(const Instruction& instruction);
/// Whether it is a load or a store for which each lane has an address of its own.
bool is_scattered(const Instruction& access, const Shapes& shapes);
/// Whether the node ends in a branch on Primitive::lane_below, which masks off the lanes beyond the
/// last iteration.
bool guards_gang(const Flow::Node& node);

/// The part of a function that runs the iterations, as against what prepares and joins them.
class Body {
 public:
  explicit Body(const Flow& flow);

  bool holds(const Flow::Node& node) const {
    return loops_.empty() || any_of(loops_, [&](Loop* loop) { return loop->contains(node.block); });
  }
  /// Whether `loop` is an inner loop of the user's, and not one that steps from gang to gang.
  bool has_inside(const Loop* loop) const {
    return loop != nullptr && loop->getLoopDepth() > depth_;
  }

 private:
  SmallVector<Loop*, 2> loops_;
  unsigned depth_ = 0;
};

}  // namespace jitrun::simd
