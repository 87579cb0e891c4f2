// The order in which a gang visits the blocks of a function.
//
// A block comes after all that lead to it, back edges aside. The blocks also form a tree, much like
// the dominator tree, in which a loop is the subtree of its header and each subtree is contiguous.
// So a gang that takes its earliest waiting block next meets its other lanes as soon as it can, and
// a value is needed only within the subtree of the block that defines it.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

class Flow {
 public:
  struct Node {
    BasicBlock* block;
    Loop* loop;
    int parent;                 ///< -1 for the entry.
    int end;                    ///< Of its subtree, which starts with the node itself.
    SmallVector<int, 2> ahead;  ///< Its successors, but for dead ends and a loop's header.

    bool is_header() const { return loop != nullptr && loop->getHeader() == block; }
    bool is_latch() const { return loop != nullptr && loop->getLoopLatch() == block; }
  };

  /// Its loops must be in LLVM's simplified and LCSSA forms.
  explicit Flow(Function& function);

  /// Whether a cycle has several ways in. If so, there are no nodes.
  bool is_irreducible() const { return irreducible_; }
  int size() const { return static_cast<int>(nodes_.size()); }
  const Node& operator[](int node) const { return nodes_[node]; }
  auto begin() const { return nodes_.begin(); }
  auto end() const { return nodes_.end(); }
  int node_of(const BasicBlock* block) const { return numbers_.at(block); }
  SmallVector<int> children(int node) const;
  SmallVector<int> exits(const Loop& loop) const;

  /// Whether it leads straight to a failure. The first lane to get there ends the whole gang, so
  /// such a block parts no lanes, and is no node.
  bool is_dead_end(const BasicBlock* block) const { return dead_ends_.contains(block); }

  DominatorTree dominators;
  LoopInfo loops;

 private:
  using Children = DenseMap<const BasicBlock*, SmallVector<BasicBlock*, 2>>;
  BasicBlock* parent_of(BasicBlock* block) const;
  void add_subtree(BasicBlock* block, int parent, const Children& children);

  bool irreducible_ = false;
  std::vector<Node> nodes_;
  DenseMap<const BasicBlock*, int> numbers_;
  SmallPtrSet<const BasicBlock*, 8> dead_ends_;
};

}  // namespace jitrun::simd
