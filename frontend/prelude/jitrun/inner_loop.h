// A spread inner loop on a CPU, where one thread runs all of it. Its floating-point reductions may
// be reordered, which lets LLVM put it on lanes. <jitrun/cuda_team.h> is the GPU's counterpart.
#pragma once

#include <jitrun/loop.h>

#define JITRUN_UNROLL_SHARE

namespace jitrun::detail {

/// Each iteration reduces into a fresh `own`, which is then added to `running`. Only that last
/// operation may be reordered, so the user's own arithmetic stays as written.
template <class Copy>
struct Partial {
  Copy fresh, own, running;

  JITRUN_INLINE auto& value() { return own.value(); }

  JITRUN_INLINE void end_iteration() {
    own.zip(running.value(), []<class Op, class T>(Op, T& total, T& part) JITRUN_INLINE {
      constexpr bool is_real = is_same<T, float> || is_same<T, double>;
      if constexpr (is_real && is_same<Op, Minimum>) {
        total = __builtin_elementwise_minimumnum(total, part);
      } else if constexpr (is_real && is_same<Op, Maximum>) {
        total = __builtin_elementwise_maximumnum(total, part);
      } else {
        total = Op::apply(total, part);
      }
    });
    own.zip(fresh.value(), [](auto, auto& start, auto& part) JITRUN_INLINE { part = start; });
  }
};

template <class Copy>
JITRUN_INLINE Partial<Copy> partial_of(const Copy& copy) {
  return {copy, copy, copy};
}

template <class Copy>
JITRUN_INLINE void merge_partial(Partial<Copy>& partial) {
  partial.running.merge_out();
}
template <class Copy>
JITRUN_INLINE void merge_partial_into_array(Partial<Copy>& partial) {
  partial.running.merge_out();
}

/// The iteration at hand.
template <class Index, long Step>
struct Turn {
  Index index;
  int64_t left;

  JITRUN_INLINE explicit operator bool() const { return left > 0; }
  template <class... Partials>
  JITRUN_INLINE void next(Partials&... partial) {
    (partial.end_iteration(), ...);
    index = advanced<Step>(index, 1);
    --left;
  }
};

template <class Index, long Step>
JITRUN_INLINE Turn<Index, Step> my_share(const Axis<Index, Step>& loop) {
  return {loop.first, loop.count};
}

// The rest is for the host half of a cuda function, which may call a helper that was rewritten for
// a team.

template <class Index, long Step>
struct TurnInBatches : Turn<Index, Step> {
  JITRUN_INLINE bool is_empty() const { return !*this; }
  JITRUN_INLINE bool end_batch(const auto&...) const { return false; }
};

template <int Rounds, class Index, long Step>
JITRUN_INLINE TurnInBatches<Index, Step> my_share_in_batches(const Axis<Index, Step>& loop) {
  return {my_share(loop)};
}

namespace team {

template <class T>
struct OrderedSum {
  T& target;

  JITRUN_INLINE T& value() const { return target; }
  JITRUN_INLINE void end_iteration() const {}
  JITRUN_INLINE void store() const {}
};

template <class Term, int Rounds, int Offset, class T>
JITRUN_INLINE OrderedSum<T> ordered_sum(T& target) {
  return {target};
}

JITRUN_INLINE inline bool leads() { return true; }
JITRUN_INLINE inline void sync() {}
JITRUN_INLINE inline void end_if_failed() {}

template <class T>
JITRUN_INLINE T& by_leader(T& target) {
  return target;
}

template <bool Greatest, bool LastWins>
struct Selection {
  JITRUN_INLINE bool note(const auto&, bool is_taken) const { return is_taken; }
  JITRUN_INLINE void merge(const auto&...) const {}
};

}  // namespace team
}  // namespace jitrun::detail
