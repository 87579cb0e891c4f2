#include "targets/cpu/compile/simd/flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>

namespace jitrun::simd {

Flow::Flow(Function& function) : dominators(function), loops(dominators) {
  ReversePostOrderTraversal<Function*> order(&function);
  irreducible_ = containsIrreducibleCFG<BasicBlock*>(order, loops);
  if (irreducible_) return;

  for (const BasicBlock* block : reverse(order)) {
    const bool fails =
        isa<UnreachableInst>(block->getTerminator()) || is_dead_end(block->getUniqueSuccessor());
    if (fails && !block->isEntryBlock()) dead_ends_.insert(block);
  }
  Children children;
  for (BasicBlock* block : drop_begin(order)) {
    if (!is_dead_end(block)) children[parent_of(block)].push_back(block);
  }
  add_subtree(&function.getEntryBlock(), -1, children);

  for (int node = 0; node < size(); ++node) {
    SmallVector<int, 2>& ahead = nodes_[node].ahead;
    for (const BasicBlock* successor : successors(nodes_[node].block)) {
      if (is_dead_end(successor)) continue;
      const int next = node_of(successor);
      if (next > node && !is_contained(ahead, next)) ahead.push_back(next);
    }
  }
}

// The nearest dominator that is in no loop which `block` is outside of.
BasicBlock* Flow::parent_of(BasicBlock* block) const {
  for (const auto* above = dominators.getNode(block)->getIDom();; above = above->getIDom()) {
    const Loop* loop = loops.getLoopFor(above->getBlock());
    if (loop == nullptr || loop->contains(block)) return above->getBlock();
  }
}

void Flow::add_subtree(BasicBlock* block, int parent, const Children& children) {
  const int node = size();
  numbers_[block] = node;
  nodes_.push_back({block, loops.getLoopFor(block), parent, 0, {}});
  for (BasicBlock* child : children.lookup(block)) add_subtree(child, node, children);
  nodes_[node].end = size();
}

SmallVector<int> Flow::children(int node) const {
  SmallVector<int> found;
  for (int child = node + 1; child < nodes_[node].end; child = nodes_[child].end) {
    found.push_back(child);
  }
  return found;
}

SmallVector<int> Flow::exits(const Loop& loop) const {
  SmallVector<BasicBlock*> blocks;
  loop.getUniqueExitBlocks(blocks);
  SmallVector<int> found;
  for (const BasicBlock* block : blocks) {
    if (!is_dead_end(block)) found.push_back(node_of(block));
  }
  return found;
}

}  // namespace jitrun::simd
