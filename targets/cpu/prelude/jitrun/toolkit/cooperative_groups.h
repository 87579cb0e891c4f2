// Cooperative groups: the grid, a block, and tiles and other parts of a warp.
#pragma once

#include <jitrun/intrinsics/integer.h>

namespace cooperative_groups {

// A block, or some lanes of a warp. Each of the others converts to this without losing anything.
class thread_group {
 public:
  JITRUN_INLINE explicit thread_group(unsigned lanes) : lanes_(lanes) {}

  JITRUN_INLINE void sync() const { lanes_ == whole_block ? __syncthreads() : __syncwarp(lanes_); }
  JITRUN_INLINE unsigned long long thread_rank() const {
    return lanes_ == whole_block ? jitrun::device::thread_rank() : rank_of(jitrun::device::lane());
  }
  JITRUN_INLINE unsigned long long num_threads() const {
    return lanes_ == whole_block ? jitrun::device::block_size() : __popc(lanes_);
  }
  JITRUN_INLINE unsigned long long size() const { return num_threads(); }

  JITRUN_INLINE friend unsigned lanes_of(const thread_group& group) { return group.lanes_; }

 protected:
  static constexpr unsigned whole_block = 0;

  JITRUN_INLINE unsigned rank_of(unsigned lane) const {
    return __popc(lanes_ & ((1u << lane) - 1));
  }

  unsigned lanes_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  JITRUN_INLINE thread_block() : thread_group(whole_block) {}

  JITRUN_INLINE static void sync() { __syncthreads(); }
  JITRUN_INLINE static arrival_token barrier_arrive() { return {}; }
  JITRUN_INLINE static void barrier_wait(arrival_token) { __syncthreads(); }
  JITRUN_INLINE static unsigned thread_rank() { return jitrun::device::thread_rank(); }
  JITRUN_INLINE static unsigned num_threads() { return jitrun::device::block_size(); }
  JITRUN_INLINE static unsigned size() { return num_threads(); }
  JITRUN_INLINE static dim3 group_index() { return blockIdx; }
  JITRUN_INLINE static dim3 thread_index() { return threadIdx; }
  JITRUN_INLINE static dim3 dim_threads() { return blockDim; }
  JITRUN_INLINE static dim3 group_dim() { return blockDim; }
};

struct grid_group {
  JITRUN_LACKS("grid-wide synchronisation") static void sync();
  JITRUN_LACKS("grid-wide synchronisation") static int barrier_arrive();
  JITRUN_LACKS("grid-wide synchronisation") static void barrier_wait(int);
  JITRUN_LACKS("grid-wide synchronisation") operator thread_group() const;

  JITRUN_INLINE static bool is_valid() { return false; }  // That is, it cannot synchronise.
  JITRUN_INLINE static unsigned long long block_rank() {
    return (uint64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  JITRUN_INLINE static unsigned long long num_blocks() {
    return uint64_t(gridDim.x) * gridDim.y * gridDim.z;
  }
  JITRUN_INLINE static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  JITRUN_INLINE static unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  JITRUN_INLINE static unsigned long long size() { return num_threads(); }
  JITRUN_INLINE static dim3 block_index() { return blockIdx; }
  JITRUN_INLINE static dim3 dim_blocks() { return gridDim; }
  JITRUN_INLINE static dim3 group_dim() { return gridDim; }
  JITRUN_INLINE static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  JITRUN_INLINE static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
};

// What tiles and coalesced groups share. `Self` packs a mask of lanes into a mask of ranks.
template <class Self>
class lane_group : public thread_group {
 public:
  JITRUN_INLINE lane_group(unsigned lanes, unsigned place, unsigned siblings)
      : thread_group(lanes), place_(place), siblings_(siblings) {}

  JITRUN_INLINE void sync() const { __syncwarp(lanes_); }
  JITRUN_INLINE unsigned meta_group_rank() const { return place_; }
  JITRUN_INLINE unsigned meta_group_size() const { return siblings_; }

  JITRUN_INLINE int any(int predicate) const { return __any_sync(lanes_, predicate); }
  JITRUN_INLINE int all(int predicate) const { return __all_sync(lanes_, predicate); }
  JITRUN_INLINE unsigned ballot(int predicate) const {
    return by_rank(__ballot_sync(lanes_, predicate));
  }
  JITRUN_INLINE unsigned match_any(auto value) const {
    return by_rank(__match_any_sync(lanes_, value));
  }
  JITRUN_INLINE unsigned match_all(auto value, int& all_match) const {
    return by_rank(__match_all_sync(lanes_, value, &all_match));
  }

 private:
  JITRUN_INLINE unsigned by_rank(unsigned mask) const {
    return static_cast<const Self*>(this)->pack(mask);
  }

  unsigned place_, siblings_;
};

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public lane_group<thread_block_tile<Size>> {
  static_assert(Size <= 32, "CPU targets do not support tiles of over 32 threads");
  static_assert(__builtin_popcount(Size) == 1, "a tile's size must be a power of two");

 public:
  JITRUN_INLINE thread_block_tile(unsigned parent_rank, unsigned parent_size)
      : thread_block_tile::lane_group(jitrun::device::lanes(first_lane(), Size), parent_rank / Size,
                                      (parent_size + Size - 1) / Size) {}

  JITRUN_INLINE static unsigned thread_rank() { return jitrun::device::lane() % Size; }
  JITRUN_INLINE static constexpr unsigned num_threads() { return Size; }
  JITRUN_INLINE static constexpr unsigned size() { return Size; }

  JITRUN_INLINE auto shfl(auto value, int rank) const { return from(value, sources().index(rank)); }
  JITRUN_INLINE auto shfl_up(auto value, unsigned gap) const {
    return from(value, sources().up(gap));
  }
  JITRUN_INLINE auto shfl_down(auto value, unsigned gap) const {
    return from(value, sources().down(gap));
  }
  JITRUN_INLINE auto shfl_xor(auto value, unsigned bits) const {
    return from(value, sources().butterfly(bits));
  }

  JITRUN_INLINE static unsigned pack(unsigned mask) { return mask >> first_lane(); }
  JITRUN_INLINE auto fold(auto value, auto op) const {
    return jitrun::device::fold(this->lanes_, ~0u, value, op, Size);
  }

 private:
  JITRUN_INLINE static unsigned first_lane() { return jitrun::device::lane() & -Size; }
  JITRUN_INLINE static auto sources() { return jitrun::device::Sources(Size); }
  JITRUN_INLINE auto from(auto value, unsigned lane) const {
    return jitrun::device::shuffle(this->lanes_, value, lane);
  }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
  using thread_block_tile<Size>::thread_block_tile;
};

class coalesced_group : public lane_group<coalesced_group> {
 public:
  JITRUN_INLINE explicit coalesced_group(unsigned lanes, unsigned place = 0, unsigned siblings = 1)
      : lane_group(lanes, place, siblings) {}

  JITRUN_INLINE unsigned thread_rank() const { return rank_of(jitrun::device::lane()); }
  JITRUN_INLINE unsigned num_threads() const { return __popc(lanes_); }
  JITRUN_INLINE unsigned size() const { return num_threads(); }

  // A rank that the group lacks gives the thread's own value.
  JITRUN_INLINE auto shfl(auto value, unsigned rank) const {
    return jitrun::device::shuffle(
        lanes_, value, rank < size() ? __fns(lanes_, 0, rank + 1) : jitrun::device::lane());
  }
  JITRUN_INLINE auto shfl_up(auto value, unsigned gap) const {
    return shfl(value, thread_rank() - gap);
  }
  JITRUN_INLINE auto shfl_down(auto value, unsigned gap) const {
    return shfl(value, thread_rank() + gap);
  }

  JITRUN_INLINE unsigned pack(unsigned mask) const {
    unsigned packed = 0;
    for (unsigned lane = 0; lane < 32; ++lane) packed |= (mask >> lane & 1) << rank_of(lane);
    return packed;
  }
  JITRUN_INLINE auto fold(auto value, auto op) const {
    return jitrun::device::fold(lanes_, lanes_, value, op);
  }
};

JITRUN_INTRINSIC grid_group this_grid() { return {}; }
JITRUN_INTRINSIC thread_block this_thread_block() { return {}; }
JITRUN_INTRINSIC thread_block_tile<1> this_thread() {
  return {thread_block::thread_rank(), thread_block::size()};
}
JITRUN_INTRINSIC coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
JITRUN_LACKS_FUNCTION(this_cluster, "clusters of blocks")

template <unsigned Size, class Parent>
JITRUN_INLINE inline thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return {parent.thread_rank(), parent.size()};
}

JITRUN_INTRINSIC coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size > 32 || __popc(size) != 1) {
    jitrun::detail::fail("a tile's size must be a power of two, up to 32", "cooperative_groups.h",
                         0);
  }
  const unsigned rank = parent.thread_rank(), first = rank & -size, total = parent.size();
  const unsigned count = min(size, total - first), all = lanes_of(parent);
  const unsigned low = all == 0 ? first % 32 : __fns(all, 0, first + 1);
  const unsigned high = all == 0 ? low + count - 1 : __fns(all, 0, first + count);
  return coalesced_group(jitrun::device::lanes(low, high - low + 1) & (all == 0 ? ~0u : all),
                         rank / size, (total + size - 1) / size);
}

template <class Self>
JITRUN_INLINE inline coalesced_group labeled_partition(const lane_group<Self>& parent, auto label) {
  const unsigned all = lanes_of(parent), alike = jitrun::device::match(all, label);
  const unsigned leader = alike & -alike;
  const unsigned leaders = __ballot_sync(all, leader >> jitrun::device::lane() & 1);
  return coalesced_group(alike, __popc(leaders & (leader - 1)), __popc(leaders));
}

template <class Self>
JITRUN_INLINE inline coalesced_group binary_partition(const lane_group<Self>& parent, bool side) {
  const unsigned all = lanes_of(parent), chosen = __ballot_sync(all, side);
  const unsigned others = __ballot_sync(all, !side);
  const bool divided = chosen != 0 && others != 0;
  return coalesced_group(side ? chosen : others, divided && side, 1 + divided);
}

JITRUN_INLINE inline void sync(const auto& group) { group.sync(); }
JITRUN_LACKS("grid-wide synchronisation") void sync(const grid_group&);
JITRUN_INLINE inline auto thread_rank(const auto& group) { return group.thread_rank(); }
JITRUN_INLINE inline auto group_size(const auto& group) { return group.size(); }

template <class... Arguments>
JITRUN_INLINE inline void invoke_one(const auto& group, auto&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(std::forward<Arguments>(arguments)...);
}

template <class... Arguments>
JITRUN_INLINE inline auto invoke_one_broadcast(const auto& group, auto&& function,
                                               Arguments&&... arguments) {
  decltype(function(std::forward<Arguments>(arguments)...)) result{};
  if (group.thread_rank() == 0) result = function(std::forward<Arguments>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
