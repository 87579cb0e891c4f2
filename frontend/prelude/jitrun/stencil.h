// jitrun::window, through which a stencil function sees an array, and what its wrapper needs in
// order to tell the interior from the border.
#pragma once

#include <jitrun/ndarray.h>

namespace jitrun::detail {

/// What an index beyond an edge means. Within the interior there is none.
enum class Border { none, wrap, reflect, nearest };

/// Few reads come here. Inlined for each axis of each, it would take most of a compile.
inline __attribute__((noinline)) int64_t fold_back(int64_t i, int64_t extent, int64_t period) {
  i %= period;
  if (i < 0) i += period;
  return i < extent ? i : period - 1 - i;
}

JITRUN_INLINE inline int64_t bring_inside(int64_t i, int64_t extent, Border border) {
  if (border == Border::none || (0 <= i && i < extent)) return i;
  if (border == Border::nearest) return i < 0 ? 0 : extent - 1;
  return fold_back(i, extent, border == Border::wrap ? extent : 2 * extent);
}

}  // namespace jitrun::detail

namespace jitrun {

template <class T, int N = 1>
class window;

/// The elements around one of an array's: `a(0, 0)` is the centre, and `a(-1, 0)` is a row above.
template <class T, int N>
class window<const T, N> {
 public:
  using value_type = T;

  template <class... Index>
  JITRUN_INLINE window(const ndarray<const T, N>& array, detail::Border border, Index... centre)
      : array_(array), border_(border), centre_{centre...} {}

  template <class... Offset>
  JITRUN_INLINE T operator()(Offset... offsets) const {
    static_assert(sizeof...(Offset) == N, "a window takes one offset for each dimension");
    static_assert((detail::Integer<Offset> && ...), "a window's offsets are integers");
    return read<0>(array_, offsets...);
  }
  JITRUN_INLINE T operator[](int64_t offset) const { return (*this)(offset); }

 private:
  template <int Axis, class Rows, class... Rest>
  JITRUN_INLINE T read(const Rows& rows, int64_t offset, Rest... rest) const {
    const int64_t i = detail::bring_inside(centre_[Axis] + offset, rows.shape(0), border_);
    if constexpr (sizeof...(Rest) == 0) {
      return detail::canonical(rows[i]);
    } else {
      return read<Axis + 1>(rows[i], rest...);
    }
  }

  ndarray<const T, N> array_;
  detail::Border border_;
  int64_t centre_[N];
};

// A window is read-only, however its element type is written.
template <class T, int N>
class window : public window<const T, N> {
 public:
  template <class... Index>
  JITRUN_INLINE window(const ndarray<const T, N>& array, detail::Border border, Index... centre)
      : window<const T, N>(array, border, centre...) {}
};

}  // namespace jitrun

namespace jitrun::detail {

/// Some of the indices along one axis: `count` from `first` on, but for a gap after `before_gap`.
struct Stretch {
  int64_t first, count, before_gap = 0, gap = 0;

  JITRUN_INLINE int64_t index(int64_t k) const { return first + k + (k < before_gap ? 0 : gap); }
};

/// The cells whose whole neighborhood lies within the array.
template <int N>
struct Interior {
  int64_t first[N], last[N], extent[N];

  template <class... Index>
  JITRUN_INLINE bool contains(Index... indices) const {
    bool inside = true;
    int axis = 0;
    ((inside &= first[axis] <= indices && indices < last[axis], ++axis), ...);
    return inside;
  }

  /// The same, or none of them if the whole array has fewer cells than `count`.
  JITRUN_INLINE Interior if_array_has(int64_t count) const {
    int64_t size = 1;
    for (const int64_t along : extent) size *= along;
    Interior cells = *this;
    if (size < count) cells.last[0] = first[0];
    return cells;
  }

  /// The border has N parts. Part p has the cells that lie outside along axis p and no earlier one.
  JITRUN_INLINE Stretch border(int part, int axis) const {
    const int64_t inside = last[axis] - first[axis];
    if (axis < part) return {first[axis], inside};
    if (axis > part) return {0, extent[axis]};
    return {0, extent[axis] - inside, first[axis], inside};
  }
};

/// `bounds` are the least and the greatest offset along each axis in turn. Where a wrapper gives
/// none, the compiler infers and adds them.
template <class T, int N, class... Bound>
JITRUN_INLINE Interior<N> interior(const ndarray<T, N>& array, Bound... bounds) {
  const int64_t reach[2 * N] = {bounds...};
  Interior<N> cells;
  for (int axis = 0; axis < N; ++axis) {
    const int64_t extent = cells.extent[axis] = array.shape(axis);
    cells.first[axis] = std::min(std::max(-reach[2 * axis], int64_t{0}), extent);
    cells.last[axis] =
        std::max(extent - std::max(reach[2 * axis + 1], int64_t{0}), cells.first[axis]);
  }
  return cells;
}

}  // namespace jitrun::detail
