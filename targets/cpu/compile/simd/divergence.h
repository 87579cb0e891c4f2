// Where the lanes of a gang part, and where they meet again.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "targets/cpu/compile/simd/flow.h"

namespace jitrun::simd {

class Divergence {
 public:
  explicit Divergence(const Flow& flow)
      : flow_(flow), branches_(flow.size()), joins_(flow.size()), partial_(flow.size()) {}

  /// Records that lanes disagree on the node's condition. Returns whether that changed anything.
  bool add_branch(int node);

  /// Whether lanes may leave the node by different edges.
  bool parts_at(int node) const { return branches_[node]; }
  /// Whether lanes may come to it by different edges, or at different times.
  bool joins_at(int node) const { return joins_[node]; }
  /// Whether it may get only some of its parent's lanes, or none.
  bool is_partial(int node) const { return partial_[node]; }
  /// Whether lanes may leave it in different iterations.
  bool is_divergent(const Loop* loop) const { return loops_.contains(loop); }
  /// Whether lanes that have parted may each come to a collective call, and wait for the others.
  bool parts_a_collective() const { return parts_a_collective_; }

 private:
  const Flow& flow_;
  BitVector branches_;
  BitVector joins_;
  BitVector partial_;
  SmallPtrSet<const Loop*, 4> loops_;
  bool parts_a_collective_ = false;
};

}  // namespace jitrun::simd
