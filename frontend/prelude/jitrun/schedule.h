// What the compiler tells parallel_for about a loop, for the target to choose a schedule by.
#pragma once

#include <jitrun/loop.h>

namespace jitrun::detail {

/// With `SharesMemory`, one thread of a team may touch what another has written.
template <bool SharesMemory, bool HasOrderedSums>
struct InnerLoops : abi::InnerLoops {
  static constexpr bool shares_memory = SharesMemory, has_ordered_sums = HasOrderedSums;
};

/// A space whose iterations have inner loops that may be spread.
template <class Space, class Loops>
struct WithInnerLoops : Space {
  static constexpr bool has_inner_loops = true;
  static constexpr bool shares_memory = Loops::shares_memory;
  static constexpr bool has_ordered_sums = Loops::has_ordered_sums;

  abi::InnerLoops inner_loops;
};

template <class Space, class Loops>
JITRUN_INLINE WithInnerLoops<Space, Loops> with_inner_loops(const Space& space, Loops loops) {
  return {space, loops};
}

template <class... Trips>
JITRUN_INLINE double longest(Trips... trips) {
  double most = 0;
  ((most = trips > most ? trips : most), ...);
  return most;
}

JITRUN_INLINE inline double least(double a, double b) { return a < b ? a : b; }

/// The argument that `pointer` points into. It is empty if there is none.
JITRUN_INLINE inline abi::Reach reach_of([[maybe_unused]] const void* pointer) {
#ifdef __CUDACC_RTC__
  return {};
#else
  return jitrun_services->reach(pointer);
#endif
}

template <class T, int N>
JITRUN_INLINE double elements_in(const ndarray<T, N>& array) {
  return array.size();
}
template <class T>
JITRUN_INLINE double elements_in(const T* pointer) {
  return reach_of(pointer).after / sizeof(T);
}

/// A nest whose innermost loop crosses the rows of an array. It runs patch by patch, so that all
/// of a cache line is used while it is at hand. On a GPU, `Across` lanes of a warp lie along the
/// loop around the innermost.
template <class Space, int Across>
struct InPatches : Space {
  static constexpr int lanes_across = Across;

#ifdef __JITRUN_CPU__
  static constexpr int64_t patch_rows = 64, patch_columns = 32;

  /// A thin space stays in the cache as it is.
  JITRUN_INLINE bool is_thin() const { return this->outer.count < 32 || this->inner.count < 128; }
  JITRUN_INLINE const Space& in_rows() const { return *this; }

  /// As Nest::each, in another order.
  template <class F, class... Rest>
  JITRUN_INLINE void each(int64_t from, int64_t to, F& f, Rest... rest) const {
    const int64_t width = this->inner.count, end = (to - 1) / width + 1;
    for (int64_t top = from / width; top < end; top += patch_rows) {
      for (int64_t left = 0; left < width; left += patch_columns) {
        const int64_t right = min(left + patch_columns, width);
        int64_t start = top * width;  // Of the row.
        auto row = [&](auto... i) JITRUN_INLINE {
          auto cell = [&](auto j) JITRUN_INLINE { [[clang::always_inline]] f(i..., j, rest...); };
          this->inner.template each<true, false>(max(left, from - start), min(right, to - start),
                                                 cell);
          start += width;
        };
        this->outer.template each<false>(top, min(top + patch_rows, end), row);
      }
    }
  }
#endif
};

template <int Across, class Space>
JITRUN_INLINE InPatches<Space, Across> in_patches(const Space& space) {
  return {space};
}

/// The value that leaves any other unchanged under `Op`, as the atomic functions apply it.
template <class Op, class T>
JITRUN_INLINE T identity() {
  if constexpr (is_same<Op, BitAnd>) {
    return T(~T());
  } else if constexpr (!is_same<Op, Minimum> && !is_same<Op, Maximum>) {
    return Op::start(T());
  } else if constexpr (Integer<T>) {
    constexpr T lowest = T(-1) < T(0) ? T(uint64_t{1} << (8 * sizeof(T) - 1)) : T(0);
    return is_same<Op, Maximum> ? lowest : T(~lowest);
  } else {
    return NAN;
  }
}

/// An array that the loop touches only by atomic updates with `Op`, whose old values are unused.
/// They may go to private copies instead, which are applied to the array afterwards.
template <class Op, class V>
struct Gathered : Distinct<V> {
  using Element = typename Distinct<V>::Element;
  using Operator = Op;
  static constexpr bool gathers = true;

  /// The elements that it may reach are those from data() - before on. Unless they lie side by
  /// side, `count` is 0.
  int64_t before, count;
  int64_t offset = 0;  ///< Of its part of a private copy, in bytes.

  JITRUN_INLINE Element* part_of(char* copy) const {
    return reinterpret_cast<Element*>(copy + offset);
  }
  JITRUN_INLINE static Element neutral() { return identity<Op, Element>(); }

  /// Applies what the private copies have gathered for their element k.
  JITRUN_INLINE void apply(int64_t k, Element total) const {
    if (to_word(total) == to_word(neutral())) return;
    Element* const to = this->data() - before + k;
    if constexpr (is_same<Op, Add>) ::atomicAdd(to, total);
    if constexpr (is_same<Op, Minimum>) ::atomicMin(to, total);
    if constexpr (is_same<Op, Maximum>) ::atomicMax(to, total);
    if constexpr (is_same<Op, BitAnd>) ::atomicAnd(to, total);
    if constexpr (is_same<Op, BitOr>) ::atomicOr(to, total);
    if constexpr (is_same<Op, BitXor>) ::atomicXor(to, total);
  }
};

template <class Op, class T>
JITRUN_INLINE Gathered<Op, T*> gathered(T* pointer) {
  const abi::Reach reach = reach_of(pointer);
  const int64_t before = reach.before / sizeof(T);
  return {{pointer}, before, before + int64_t(reach.after / sizeof(T))};
}
template <class Op, class V>
JITRUN_INLINE Gathered<Op, V> gathered(V array) {
  return {distinct(array), 0, Arrays::is_packed(array) ? array.size() : 0};
}

/// A matrix of which iteration i reads only row i, many times over. A GPU may copy that row first.
template <class T>
struct Reread : ByRow<ndarray<T, 2>> {
  static constexpr bool rereads = true;

  int64_t count;       ///< The elements in a row.
  int64_t offset = 0;  ///< Of its part of a private copy, in bytes.
};

template <class T>
JITRUN_INLINE Reread<T> reread(ndarray<T, 2> matrix) {
  return {{{matrix}}, matrix.shape(1)};
}

/// Where a binding's array is for the thread that has this private copy.
template <class B>
JITRUN_INLINE typename B::Element* data_in([[maybe_unused]] char* copy, const B& binding) {
  if constexpr (B::gathers) {
    return binding.part_of(copy) + binding.before;
  } else {
    return binding.data();
  }
}

/// Gives each gathered array, or each reread row, its part of a private copy. Returns the copy's
/// size in bytes, or 0 if there can be none.
template <class... B>
JITRUN_INLINE int64_t lay_out_copy(B&... binding) {
  int64_t bytes = 0;
  bool suits = true;
  [[maybe_unused]] const auto add = [&]<class One>(One& array) JITRUN_INLINE {
    if constexpr (One::gathers || One::rereads) {
      constexpr int64_t size = sizeof(typename One::Element);
      suits &= array.count > 0;
      array.offset = (bytes + size - 1) / size * size;
      bytes = array.offset + array.count * size;
    }
  };
  (add(binding), ...);
  return suits ? bytes : 0;
}

}  // namespace jitrun::detail
