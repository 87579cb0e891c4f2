// Filling and copying arrays: one parallel loop over all the elements.
#pragma once

#include <jitrun/array.h>
#include <jitrun/loop.h>

namespace jitrun {
namespace detail {

/// The library's own loops have negative numbers.
enum LibraryLoop : int { fill_loop = -1, scan_loop = -2, select_loop = -3, sort_loop = -4 };

template <class T, class S>
JITRUN_INLINE T converted(const S& element) {
  return static_cast<T>(canonical(element));
}

template <int Count, class View>
JITRUN_INLINE auto space_of(const View& view) {
  const Axis<int64_t, 1> last{0, 1, view.shape(Count - 1)};
  if constexpr (Count == 1) {
    return last;
  } else {
    return nest(space_of<Count - 1>(view), last);
  }
}

// With `Unit`, the last axes are known to be contiguous.
template <bool Unit, class T, int N, class Source>
struct Fill {
  ndarray<T, N> to;
  Source source;

  template <class... Index>
  JITRUN_INLINE void operator()(Index... index) const {
    Arrays::with_unit_stride<Unit>(to)(index...) = converted<T>(source.template at<Unit>(index...));
  }
};

template <class S, int N>
struct FromView {
  ndarray<const S, N> view;

  JITRUN_INLINE bool has_unit_stride() const { return Arrays::has_unit_stride(view); }
  template <bool Unit, class... Index>
  JITRUN_INLINE const S& at(Index... index) const {
    return Arrays::with_unit_stride<Unit>(view)(index...);
  }
};

template <class T>
struct FromValue {
  T value;

  JITRUN_INLINE bool has_unit_stride() const { return true; }
  template <bool Unit, class... Index>
  JITRUN_INLINE T at(Index...) const {
    return value;
  }
};

struct FromIndex {
  JITRUN_INLINE bool has_unit_stride() const { return true; }
  template <bool Unit>
  JITRUN_INLINE int64_t at(int64_t index) const {
    return index;
  }
};

template <class T, int N, class Source>
void fill(ndarray<T, N> to, Source source) {
  if (to.size() == 0) return;
  constexpr int cost = 2;
  if (Arrays::has_unit_stride(to) && source.has_unit_stride()) {
    parallel_for<fill_loop, cost, false>(space_of<N>(to), false,
                                         Fill<true, T, N, Source>{to, source});
  } else {
    parallel_for<fill_loop, cost, false>(space_of<N>(to), false,
                                         Fill<false, T, N, Source>{to, source});
  }
}

/// Whether writing the elements of `to` in any order could change what is yet to be read of `from`.
template <class S, class T, int N>
bool would_spoil(const ndarray<const S, N>& from, const ndarray<T, N>& to) {
#ifdef __CUDACC_RTC__
  const auto hull = [](const auto& view, int side) {
    auto end = reinterpret_cast<intptr_t>(view.data()) + (side > 0 ? sizeof *view.data() : 0);
    for (int k = 0; k < N; ++k) {
      const int64_t reach = (view.shape(k) - 1) * Views::strides_of(view)[k];
      if (reach * side > 0) end += reach;
    }
    return end;
  };
  if (to.size() == 0 || hull(from, 1) <= hull(to, -1) || hull(to, 1) <= hull(from, -1))
    return false;
  // Two columns, and the like, are apart if their gap is no multiple of the strides that they
  // share.
  const int64_t gap = (const char*)to.data() - (const char*)from.data();
  int64_t least = 0;
  for (int k = 0; k < N; ++k) {
    const int64_t stride = Views::strides_of(to)[k];
    if (sizeof(S) != sizeof(T) || stride != Views::strides_of(from)[k]) return true;
    least = N == 1 ? llabs(stride) : 1;
  }
  return gap != 0 && (least <= 1 || gap % least == 0);
#else
  return interfere(from, to, /*same_is_safe=*/true);
#endif
}

/// The elements of `from`, where writing to `to` leaves them alone.
template <class S, int N>
struct Snapshot {
  ndarray<const S, N> view;

  template <class T>
  Snapshot(ndarray<const S, N> from, ndarray<T, N> to, Caller caller) : view(from) {
    if (!would_spoil(from, to)) return;
#ifdef __CUDACC_RTC__
    memory_ = static_cast<S*>(malloc(from.size() * sizeof(S)));
    if (memory_ == nullptr)
      fail_with(caller, "the GPU's heap has no room to copy ", from.size(),
                " elements that overlap");
    const ndarray<S, N> copy = Views::packed<S>(memory_, Views::shape_of(from));
#else
    const ndarray<S, N> copy = memory_ = opaque::allocate<S>(Views::shape_of(from), caller);
#endif
    fill(copy, FromView<S, N>{from});
    view = copy;
  }
  Snapshot(const Snapshot&) = delete;

#ifdef __CUDACC_RTC__
  ~Snapshot() {
    if (memory_ != nullptr) free(memory_);
  }
  S* memory_ = nullptr;
#else
  array<S, N> memory_;
#endif
};

namespace opaque {

template <class T, int N, class S>
void assign(ndarray<T, N> to, ndarray<const S, N> from, Caller caller) {
  for (int k = 0; k < N; ++k) {
    if (to.shape(k) == from.shape(k)) continue;
    fail_with(caller, "cannot assign elements of the shape ", Views::shape_of(from),
              " to a view of the shape ", Views::shape_of(to));
  }
  fill(to, FromView<S, N>{Snapshot<S, N>(from, to, caller).view});
}

template <class T, int N>
void assign_value(ndarray<T, N> to, T value) {
  fill(to, FromValue<T>{value});
}

template <class T, int N>
array<T, N> zeros(const int64_t (&shape)[N], Caller caller) {
  array<T, N> made = allocate<T>(shape, caller);
  fill(Views::packed<T>(made.data(), {made.size()}), FromValue<T>{T()});
  return made;
}

template <class T, int N>
array<T, N> copy(ndarray<const T, N> view, Caller caller) {
  array<T, N> made = allocate<T>(Views::shape_of(view), caller);
  fill(ndarray<T, N>(made), FromView<T, N>{view});
  return made;
}

}  // namespace opaque
}  // namespace detail

/// As if all of `from` were read first.
template <class T, int N, class S, int M>
void assign(ndarray<T, N> to, ndarray<const S, M> from, detail::Caller caller = {}) {
  static_assert(!detail::is_same<T, const T>, "assign needs a view that it can write");
  static_assert(N == M, "assign needs two views with the same number of dimensions");
  detail::opaque::assign(to, from, caller);
}
template <class T, int N>
void assign(ndarray<T, N> to, detail::NonDeduced<T> value) {
  static_assert(!detail::is_same<T, const T>, "assign needs a view that it can write");
  detail::opaque::assign_value(to, value);
}

template <class T, detail::Integer... Rest>
array<T, 1 + sizeof...(Rest)> zeros(detail::Extent first, Rest... rest) {
  const int64_t shape[] = {first.value, static_cast<int64_t>(rest)...};
  return detail::opaque::zeros<T>(shape, first.caller);
}

/// In C order, whatever the view's strides.
template <class T, int N>
array<T, N> copy(ndarray<const T, N> view, detail::Caller caller = {}) {
  return detail::opaque::copy(view, caller);
}

}  // namespace jitrun
