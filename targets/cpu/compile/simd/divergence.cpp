#include "targets/cpu/compile/simd/divergence.h"

#include <map>

namespace jitrun::simd {

// Follows the lanes on from the branch, in the gang's order, until they all wait at one node. Each
// group that stays together is known by the node at which it formed.
bool Divergence::add_branch(int node) {
  if (branches_[node] || flow_[node].ahead.size() + (flow_[node].is_latch() ? 1 : 0) < 2) {
    return false;
  }
  branches_.set(node);

  std::map<int, int> group_waiting_at;
  const auto join = [&](int at) {
    joins_.set(at);
    group_waiting_at[at] = at;
  };
  const auto leave = [&](int from, std::optional<int> group) {
    for (const int next : flow_[from].ahead) {
      const int arriving = group.value_or(next);
      if (group_waiting_at.try_emplace(next, arriving).first->second != arriving) join(next);
    }
    // Some lanes go round again while others have left, and those may take any exit later.
    const Loop* loop = flow_[from].loop;
    if (flow_[from].is_latch() && loop->contains(flow_[node].block)) {
      loops_.insert(loop);
      for_each(flow_.exits(*loop), join);
    }
  };

  leave(node, std::nullopt);
  std::optional<int> collective_group;
  bool can_all_meet = true;
  while (group_waiting_at.size() > (can_all_meet ? 1 : 0)) {
    const auto [next, group] = *group_waiting_at.begin();
    group_waiting_at.erase(next);
    if (flow_[next].parent <= node) partial_.set(next);
    if (any_of(*flow_[next].block, is_collective)) {
      parts_a_collective_ |= collective_group.value_or(group) != group;
      collective_group = group;
    }
    leave(next, group);
    can_all_meet &= !flow_[next].ahead.empty() || flow_[next].is_latch();
  }
  return true;
}

}  // namespace jitrun::simd
