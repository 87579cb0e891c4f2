// How the iterations of a parallel nest move through memory, which decides what a schedule gains.
#pragma once

#include "frontend/loops/plan.h"

namespace jitrun::frontend {

/// How far an access moves when one index takes a step.
enum class Stride : std::uint8_t { none, near, far };

Stride stride_along(const MemoryAccess& access, const std::string& index);
bool is_within(const MemoryAccess& access, const IndexRange& loop);
/// Whether the loop's count is a constant, and so small that the loop is best unrolled.
bool is_short(const IndexRange& loop);

class Traffic {
 public:
  Traffic(const ParallelNest& nest, LoopFacts& facts);

  /// Of one iteration of the outermost loop.
  const Effects& effects() const { return effects_; }
  /// Of a loop of the nest, or of one that the trace met.
  const IndexRange& range_of(const CountedLoop& loop) const;
  /// That of the nest's innermost loop, in which neighbouring threads differ.
  const IndexRange& neighbours() const { return range_of(nest_.loops.back()); }
  /// The loops within one iteration of the whole nest.
  llvm::ArrayRef<TracedLoop> inner_loops() const {
    return llvm::ArrayRef(effects_.inner_loops).drop_front(nest_.loops.size() - 1);
  }

  /// How many of the accesses within `loop` would be far apart for neighbours along `axis`.
  int scattered(const IndexRange& loop, const IndexRange& axis) const;

  /// An expression of type double for the code around the nest: about how often `loop` runs.
  std::string estimate_trips(const TracedLoop& loop) const;
  /// The same, over one whole iteration of the nest.
  std::string estimate_work(const TracedLoop& loop) const;

 private:
  std::optional<std::string> spell(const Polynomial& value) const;
  bool is_hidden(std::string_view spelling) const;

  const ParallelNest& nest_;
  const Effects& effects_;
};

/// See Schedule::lanes_across.
int choose_lanes_across(const ParallelNest& nest, const Traffic& traffic);
/// See Schedule::reread.
std::set<std::string> find_reread_rows(const ParallelNest& nest, const Traffic& traffic);

}  // namespace jitrun::frontend
