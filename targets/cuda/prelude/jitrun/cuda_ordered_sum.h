// A sum whose terms a team computes side by side, and whose additions keep their order.
//
// The loop runs in batches. In each, a thread computes up to `Rounds` terms and leaves them in
// shared memory. Then the team's leader adds up all of them. Such a team is within one block.
#pragma once

#include <jitrun/cuda_team.h>

namespace jitrun::detail {
namespace team {

// Each team's terms of one sum lie side by side, with a gap after them that spreads the teams over
// the banks. The gaps take at most half as much again.
inline constexpr int term_gap = 16, room_per_term_byte = abi::gpu::block_size * 3 / 2;

JITRUN_INLINE inline char* terms() {
  __shared__ __align__(term_gap) char memory[abi::term_bytes * room_per_term_byte];
  return memory;
}

/// This sum has the `Rounds` terms from `Offset` on, of each thread's abi::term_bytes.
template <class Term, int Rounds, int Offset, class T>
struct OrderedSum {
  T& target;
  T total = target;
  Term own = Add::start(Term());

  JITRUN_INLINE Term& value() { return own; }

  JITRUN_INLINE void end_iteration(int round) {
    if (size() == 1) {
      add(own);
    } else {
      ours()[round * blockDim.y + threadIdx.y] = own;
    }
    own = Add::start(Term());
  }
  JITRUN_INLINE void add_batch(int count) {
    struct alignas(term_gap) Packet {
      Term terms[term_gap / sizeof(Term)];
    };
    const int packets = count / int(term_gap / sizeof(Term));
#pragma unroll 8
    for (int k = 0; k < packets; ++k) {
      const Packet packet = reinterpret_cast<const Packet*>(ours())[k];
#pragma unroll
      for (const Term term : packet.terms) add(term);
    }
#pragma unroll 1
    for (int k = packets * int(term_gap / sizeof(Term)); k < count; ++k) add(ours()[k]);
  }
  JITRUN_INLINE void store() const {
    if (leads()) target = total;
  }

  JITRUN_INLINE void add(Term term) { total = static_cast<T>(static_cast<Term>(total) + term); }
  JITRUN_INLINE static Term* ours() {
    const int team = threadIdx.z * blockDim.x + threadIdx.x;
    return reinterpret_cast<Term*>(terms() + Offset * room_per_term_byte +
                                   team * (blockDim.y * Rounds * int(sizeof(Term)) + term_gap));
  }
};

template <class Term, int Rounds, int Offset, class T>
JITRUN_INLINE OrderedSum<Term, Rounds, Offset, T> ordered_sum(T& target) {
  return {target};
}

}  // namespace team

template <int Rounds, class Index, long Step>
struct TurnInBatches : Turn<Index, Step> {
  int64_t unfinished;  // Of the whole team's iterations, from the start of this batch on.
  int round = 0;

  JITRUN_INLINE bool is_empty() const { return unfinished <= 0; }

  template <class... Partials>
  JITRUN_INLINE void next(Partials&... partial) {
    (end_iteration(partial), ...);
    Turn<Index, Step>::next();
    ++round;
  }

  /// Returns whether another batch follows.
  template <class... Sums>
  JITRUN_INLINE bool end_batch(Sums&... sum) {
    if (team::size() == 1) return false;
    team::sync();
    if (team::leads()) (sum.add_batch(batch()), ...);
    team::sync();
    unfinished -= batch();
    start_batch();
    return !is_empty();
  }

  JITRUN_INLINE int batch() const { return min(unfinished, int64_t{Rounds * blockDim.y}); }
  JITRUN_INLINE void start_batch() {
    if (team::size() == 1) return;
    this->left = (batch() + blockDim.y - 1 - threadIdx.y) >> (31 - __clz(blockDim.y));
    round = 0;
  }
  template <class Partial>
  JITRUN_INLINE void end_iteration([[maybe_unused]] Partial& partial) const {
    if constexpr (requires { partial.end_iteration(0); }) partial.end_iteration(round);
  }
};

template <int Rounds, class Index, long Step>
JITRUN_INLINE TurnInBatches<Rounds, Index, Step> my_share_in_batches(
    const Axis<Index, Step>& loop) {
  TurnInBatches<Rounds, Index, Step> turn{{loop.index(team::lane()), loop.count}, loop.count};
  turn.start_batch();
  return turn;
}

}  // namespace jitrun::detail
