// Shuffles, votes, matches and reductions within a warp.
//
// Each lane of the mask calls the same primitives, whatever its values, so that the lanes can run
// together in one SIMD register.
#pragma once

#include <jitrun/base.h>
#include <jitrun/device/block.h>

namespace jitrun::device {

// The value that lane `source` has. Any type goes, a word at a time.
template <class T>
JITRUN_INLINE inline T shuffle(unsigned mask, T value, unsigned source) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __jitrun_shuffle(mask, word, source % 32);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// Where each kind of shuffle reads, in a warp that is cut into groups of `width` lanes. A source
// past the group's end is replaced by the lane itself.
struct Sources {
  unsigned self, first, last;

  JITRUN_INLINE explicit Sources(int width)
      : self(lane()), first(self & -width), last((self | (width - 1)) % 32) {}

  JITRUN_INLINE unsigned index(unsigned k) const { return first + (k & (last - first)); }
  JITRUN_INLINE unsigned up(unsigned k) const { return self >= first + k % 32 ? self - k : self; }
  JITRUN_INLINE unsigned down(unsigned k) const { return within(self + k % 32); }
  JITRUN_INLINE unsigned butterfly(unsigned k) const { return within(self ^ k % 32); }
  JITRUN_INLINE unsigned within(unsigned source) const { return source <= last ? source : self; }
};

// The lanes from `first` on, `count` of them.
JITRUN_INTRINSIC unsigned lanes(unsigned first, unsigned count) {
  return (count < 32 ? (1u << count) - 1 : ~0u) << first;
}

// A value that may be missing, as what lies before the first lane is.
template <class T>
struct Maybe {
  T value;
  bool present;

  template <class Op>
  JITRUN_INLINE T then(const T& next, Op& op) const {
    return present ? T(op(value, next)) : next;
  }
};

template <class T>
struct Folded {
  Maybe<T> before;  ///< Of the lanes below this one.
  T total;
};

// Combines the values of `members`, in order, within each group of `width` lanes. The members may
// be any of the lanes of `mask`, and need not be the same for all of them.
//
// After the step for n, each member knows the total of its aligned run of 2n lanes. So it can ask
// any member of the neighbouring run.
template <class T, class Op>
JITRUN_INLINE inline Folded<T> fold(unsigned mask, unsigned members, T value, Op op,
                                    unsigned width = 32) {
  Folded<T> so_far{{value, false}, value};
#pragma unroll
  for (unsigned n = 1; n < width; n *= 2) {
    const unsigned partner = lane() ^ n, neighbours = members & lanes(partner & -n, n);
    const bool whole = members == ~0u, any = whole || neighbours != 0, upper = lane() & n;
    const T theirs = shuffle(mask, so_far.total, whole ? partner : __builtin_ctzg(neighbours, 0));
    if (any && upper) {
      so_far.before = {so_far.before.present ? T(op(theirs, so_far.before.value)) : theirs, true};
    }
    if (any) so_far.total = op(upper ? theirs : so_far.total, upper ? so_far.total : theirs);
  }
  return so_far;
}

// The lanes whose values have the same bits as this one's.
template <class T>
JITRUN_INLINE inline unsigned match(unsigned mask, T value) {
  const auto bits = __builtin_bit_cast(unsigned _BitInt(8 * sizeof(T)), value);
  unsigned peers = __jitrun_ballot(mask, 1);
  for (int k = 0; k < 8 * sizeof(T); ++k) {
    const bool set = bits >> k & 1;
    peers &= __jitrun_ballot(mask, set) ^ (set ? 0 : ~0u);
  }
  return peers;
}

template <class T, class Op>
JITRUN_INLINE inline T reduce(unsigned mask, T value, Op op) {
  return fold(mask, __jitrun_ballot(mask, 1), value, op).total;
}

}  // namespace jitrun::device

JITRUN_INTRINSIC void __syncwarp(unsigned mask = ~0u) { __jitrun_ballot(mask, 0); }
JITRUN_INTRINSIC unsigned __activemask() { return __jitrun_active_mask(); }

JITRUN_INTRINSIC unsigned __ballot_sync(unsigned mask, int predicate) {
  return __jitrun_ballot(mask, predicate != 0);
}
JITRUN_INTRINSIC int __any_sync(unsigned mask, int predicate) {
  return __jitrun_ballot(mask, predicate != 0) != 0;
}
JITRUN_INTRINSIC int __all_sync(unsigned mask, int predicate) {
  return __jitrun_ballot(mask, predicate == 0) == 0;
}
JITRUN_INTRINSIC int __uni_sync(unsigned mask, int predicate) {
  return __all_sync(mask, predicate) | __all_sync(mask, !predicate);
}

// As in a call of CUDA's overloads, a small integer is promoted. __half and its kin have a Format.
#define JITRUN_SHUFFLE(name, source)                                                              \
  template <class T>                                                                              \
    requires jitrun::detail::Number<T> || requires { typename T::Format; }                        \
  JITRUN_INLINE inline auto name(unsigned mask, T value, int operand, int width = warpSize) {     \
    return jitrun::device::shuffle(mask, +value, jitrun::device::Sources(width).source(operand)); \
  }

JITRUN_SHUFFLE(__shfl_sync, index)
JITRUN_SHUFFLE(__shfl_up_sync, up)
JITRUN_SHUFFLE(__shfl_down_sync, down)
JITRUN_SHUFFLE(__shfl_xor_sync, butterfly)

#undef JITRUN_SHUFFLE

template <jitrun::detail::Number T>
JITRUN_INLINE inline unsigned __match_any_sync(unsigned mask, T value) {
  return jitrun::device::match(mask, +value);
}

template <jitrun::detail::Number T>
JITRUN_INLINE inline unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  const unsigned peers = __match_any_sync(mask, value);
  *all_match = peers == __jitrun_ballot(mask, 1);
  return *all_match ? peers : 0;
}

#define JITRUN_REDUCE(name, T, ...)                                                    \
  JITRUN_INTRINSIC T name(unsigned mask, T value) {                                    \
    return jitrun::device::reduce(mask, value,                                         \
                                  [](T a, T b) JITRUN_INLINE { return __VA_ARGS__; }); \
  }

JITRUN_REDUCE(__reduce_add_sync, int, int(unsigned(a) + b))
JITRUN_REDUCE(__reduce_min_sync, int, min(a, b))
JITRUN_REDUCE(__reduce_max_sync, int, max(a, b))
JITRUN_REDUCE(__reduce_add_sync, unsigned, a + b)
JITRUN_REDUCE(__reduce_min_sync, unsigned, min(a, b))
JITRUN_REDUCE(__reduce_max_sync, unsigned, max(a, b))
JITRUN_REDUCE(__reduce_and_sync, unsigned, (a & b))
JITRUN_REDUCE(__reduce_or_sync, unsigned, a | b)
JITRUN_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

#undef JITRUN_REDUCE
