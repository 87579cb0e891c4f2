// A team of GPU threads, which shares one iteration of a parallel loop.
//
// A team lies along y: its threads differ in threadIdx.y and, if it spans blocks, in blockIdx.y.
// Within a block, its size is a power of two. Teams that share a block lie side by side along x or
// z:
//
// - Along x, a warp has threads of several teams, and all of the block's teams meet at barriers.
// - Along z, each team is a warp, or a part of one, and waits for no other.
//
// Where there are no teams, y has one thread, and everything here does nothing.
#pragma once

#include <jitrun/cuda_reduce.h>

#define JITRUN_UNROLL_SHARE _Pragma("unroll 8")

namespace jitrun::detail {
namespace team {

using abi::gpu::warp_size;

JITRUN_INLINE inline unsigned size() { return gridDim.y * blockDim.y; }
JITRUN_INLINE inline unsigned lane() { return blockIdx.y * blockDim.y + threadIdx.y; }
JITRUN_INLINE inline bool leads() { return size() == 1 || lane() == 0; }

/// Tells the compiler that this kernel has no teams.
JITRUN_INLINE inline void assume_none() {
  __builtin_assume(blockDim.y == 1);
  __builtin_assume(gridDim.y == 1);
}

// The threads of a block that have one threadIdx.z, and this thread's place among them.
JITRUN_INLINE inline unsigned span() { return blockDim.x * blockDim.y; }
JITRUN_INLINE inline unsigned place() { return threadIdx.y * blockDim.x + threadIdx.x; }
JITRUN_INLINE inline unsigned warp_mask() {
  if (span() >= warp_size) return ~0U;
  return ((1U << span()) - 1) << (threadIdx.z * span() % warp_size);
}

/// Where the blocks of one team meet.
struct Rendezvous {
  abi::gpu::Barrier* barrier;
  abi::Cell* cells;  // A row of blockDim.x for the totals, and then one for each block.
  bool shares_memory;
};
JITRUN_INLINE inline Rendezvous& rendezvous() {
  __shared__ Rendezvous shared;
  return shared;
}

/// Each thread of a kernel with teams starts here.
JITRUN_INLINE inline void assemble(const abi::gpu::Grid& grid, bool shares_memory) {
  if (gridDim.y == 1) return;
  if (place() == 0) {
    rendezvous() = {grid.barriers + blockIdx.x,
                    grid.partials + blockIdx.x * (gridDim.y + 1) * blockDim.x, shares_memory};
  }
  __syncthreads();
}

/// Waits for the team's other blocks. The last one to come runs `act` before any goes on.
template <class Act>
JITRUN_INLINE void meet(Act act) {
  abi::gpu::Barrier& barrier = *rendezvous().barrier;
  unsigned ticket = 0;
  __syncthreads();
  if (place() == 0) {
    __threadfence();
    ticket = atomicAdd(&barrier.arrived, 1) + 1;
    __threadfence();
  }
  const bool is_last = __syncthreads_or(place() == 0 && ticket % gridDim.y == 0);
  if (is_last) {
    act();
    __syncthreads();
  }
  if (place() == 0) {
    __threadfence();
    if (is_last) atomicExch(&barrier.released, ticket);
    while (int(atomic_load(&barrier.released) - ticket) < 0) continue;
    __threadfence();
  }
  __syncthreads();
}

inline __noinline__ void sync_blocks() {
  meet([] {});
}

/// What any thread of the team has written before this, all see after it.
JITRUN_INLINE inline void sync() {
  if (size() == 1) return;
  if (span() <= warp_size) return __syncwarp(warp_mask());
  __syncthreads();
  if (gridDim.y > 1 && rendezvous().shares_memory) sync_blocks();
}

/// As sync(), but if any thread has failed, all of this team end. Such a team is within a block.
JITRUN_INLINE inline void end_if_failed() {
  if (size() == 1) return;
  sync();
  const bool failed = atomic_load(&jitrun_fault.raised) != 0;
  if (span() <= warp_size ? __any_sync(warp_mask(), failed) : __syncthreads_or(failed))
    end_thread();
}

JITRUN_INLINE inline abi::Cell* block_cells() {
  __shared__ abi::Cell cells[abi::gpu::block_size];
  return cells;
}

/// Combines the values of the team's first `lanes` threads in this block. Those threads all get
/// the same bits.
template <class T, class F>
JITRUN_INLINE T combine_in_block(T value, F f, unsigned lanes) {
  const unsigned end = blockDim.x * lanes;
#pragma unroll 1
  for (unsigned distance = blockDim.x; distance < min(end, warp_size); distance *= 2) {
    abi::Cell cell = to_cell(value);
#pragma unroll
    for (int k = 0; k < (sizeof(T) + 3) / 4; ++k)
      cell.words[k] = __shfl_xor_sync(warp_mask(), cell.words[k], distance);
    const T other = from_cell<T>(cell);
    const bool is_upper = (place() & distance) != 0;
    value = f(is_upper ? other : value, is_upper ? value : other);
  }
  if (end <= warp_size) return value;
  T* const of_thread = reinterpret_cast<T*>(block_cells());
  __syncthreads();
  of_thread[place()] = value;
  __syncthreads();
  value = of_thread[threadIdx.x];
#pragma unroll 2
  for (unsigned k = threadIdx.x + warp_size; k < end; k += warp_size)
    value = f(value, of_thread[k]);
  return value;
}

template <class T, class F>
__noinline__ T combine_blocks(T value, F f) {
  T& total = reinterpret_cast<T*>(rendezvous().cells)[threadIdx.x];
  T* const of_block = reinterpret_cast<T*>(rendezvous().cells + blockDim.x) + threadIdx.x;
  if (threadIdx.y == 0) of_block[blockIdx.y * blockDim.x] = value;
  meet([&]() JITRUN_INLINE {
    const unsigned lanes = min(blockDim.y, 1U << (31 - __clz(gridDim.y)));
    const unsigned first = threadIdx.y & (lanes - 1);
    value = of_block[first * blockDim.x];
#pragma unroll 8
    for (unsigned block = first + lanes; block < gridDim.y; block += lanes)
      value = f(value, of_block[block * blockDim.x]);
    value = combine_in_block(value, f, lanes);
    if (threadIdx.y == 0) total = value;
  });
  return total;
}

/// All the threads' values, combined in an order that depends on the team's shape alone.
template <class T, class F>
JITRUN_INLINE T combine(T value, F f) {
  static_assert(sizeof(T) <= sizeof(abi::Cell));
  if (size() == 1) return value;
  value = combine_in_block(value, f, blockDim.y);
  return gridDim.y > 1 ? combine_blocks(value, f) : value;
}

/// An element that all threads assign to, and that only the leader stores.
template <class T>
struct ByLeader {
  T& target;

#define JITRUN_ASSIGNMENT(op)                     \
  template <class U = T>                          \
  JITRUN_INLINE void operator op(U value) const { \
    sync();                                       \
    if (leads()) target op value;                 \
    sync();                                       \
  }
  JITRUN_ASSIGNMENT(=)
  JITRUN_ASSIGNMENT(+=)
  JITRUN_ASSIGNMENT(-=)
  JITRUN_ASSIGNMENT(*=)
  JITRUN_ASSIGNMENT(/=)
  JITRUN_ASSIGNMENT(%=)
  JITRUN_ASSIGNMENT(&=)
  JITRUN_ASSIGNMENT(|=)
  JITRUN_ASSIGNMENT(^=)
  JITRUN_ASSIGNMENT(<<=)
  JITRUN_ASSIGNMENT(>>=)
#undef JITRUN_ASSIGNMENT
};

template <class T>
JITRUN_INLINE ByLeader<T> by_leader(T& target) {
  return {target};
}

/// For `if (e > best) { best = e; place = j; }`. Each thread finds the best of its own share, and
/// all then take the variables of the thread that the loop in order would have ended with.
template <bool Greatest, bool LastWins>
struct Selection {
  static constexpr int64_t never = int64_t{1} << 63;
  int64_t when = never;

  template <class Turn>
  JITRUN_INLINE bool note(const Turn& turn, bool is_taken) {
    if (is_taken) when = turn.order();
    return is_taken;
  }

  template <class Key, class... Companion>
  JITRUN_INLINE void merge(Key& key, Companion&... companion) const {
    const Bid<Key> best = combine(Bid<Key>{key, when}, Better());
    key = best.value;
    const int64_t mine = when == best.when ? when : never;
    ((companion = combine(Bid<Companion>{companion, mine}, Winner()).value), ...);
  }

 private:
  template <class T>
  struct Bid {
    T value;
    int64_t when;
  };
  struct Better {
    template <class T>
    JITRUN_INLINE Bid<T> operator()(Bid<T> a, Bid<T> b) const {
      if (a.when == never || b.when == never) return Winner()(a, b);
      const bool wins =
          a.value == b.value ? (a.when > b.when) == LastWins : (a.value > b.value) == Greatest;
      return wins ? a : b;
    }
  };
  struct Winner {
    template <class T>
    JITRUN_INLINE Bid<T> operator()(Bid<T> a, Bid<T> b) const {
      return b.when == never ? a : b;
    }
  };
};

template <class Op>
struct Apply {
  template <class T>
  JITRUN_INLINE T operator()(const T& a, const T& b) const {
    return Op::apply(a, b);
  }
};

}  // namespace team

/// The iteration at hand, of those that an inner loop deals to this thread.
template <class Index, long Step>
struct Turn {
  Index index;
  int64_t left;

  JITRUN_INLINE explicit operator bool() const { return left > 0; }
  JITRUN_INLINE int64_t order() const { return Step > 0 ? int64_t(index) : -int64_t(index); }
  template <class... Partials>
  JITRUN_INLINE void next(Partials&...) {
    index = advanced<Step>(index, team::size());
    --left;
  }
};

// The count comes first, so that the compiler may issue the loads of several iterations at once.
template <class Index, long Step>
JITRUN_INLINE Turn<Index, Step> my_share(const Axis<Index, Step>& loop) {
  if (team::size() == 1) return {loop.first, loop.count};
  const int64_t padded = loop.count + (team::size() - 1 - team::lane());
  return {loop.index(team::lane()), gridDim.y == 1 ? padded >> (31 - __clz(blockDim.y))
                                                   : int64_t(uint64_t(padded) / team::size())};
}

template <class Copy>
JITRUN_INLINE Copy partial_of(const Copy& copy) {
  return copy;
}

template <class Copy>
JITRUN_INLINE void combine_partial(Copy& partial) {
  partial.zip(partial.value(), []<class Op, class T>(Op, T&, T& own)
                                   JITRUN_INLINE { own = team::combine(own, team::Apply<Op>()); });
}

/// Into a local variable, of which each thread has its own.
template <class Copy>
JITRUN_INLINE void merge_partial(Copy& partial) {
  combine_partial(partial);
  partial.merge_out();
}

template <class Copy>
JITRUN_INLINE void merge_partial_into_array(Copy& partial) {
  combine_partial(partial);
  team::sync();
  if (team::leads()) partial.merge_out();
  team::sync();
}

}  // namespace jitrun::detail
