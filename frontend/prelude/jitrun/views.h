// Views of an ndarray: slices, columns, transposes and reshapes, and iterators along one dimension.
#pragma once

#include <jitrun/ndarray.h>

namespace std {
struct random_access_iterator_tag;
}

namespace jitrun::detail {

/// Code that may make a view whose last axis is not contiguous instantiates this. The compiler then
/// makes `unit_stride` false.
template <class>
JITRUN_INLINE void may_make_strided_view() {}

/// Builds a failure's message, on a GPU too.
class Message {
 public:
  Message& operator<<(const char* text) {
    while (*text != '\0' && size_ < int(sizeof text_) - 1) text_[size_++] = *text++;
    text_[size_] = '\0';
    return *this;
  }
  Message& operator<<(int64_t number) {
    char digits[21];
    char* first = digits + 20;
    *first = '\0';
    uint64_t rest = number < 0 ? -uint64_t(number) : number;
    do *--first = char('0' + rest % 10);
    while ((rest /= 10) != 0);
    if (number < 0) *--first = '-';
    return *this << first;
  }
  template <int N>
  Message& operator<<(const int64_t (&shape)[N]) {
    for (int k = 0; k < N; ++k) *this << (k == 0 ? "(" : ", ") << shape[k];
    return *this << ")";
  }

  const char* text() const { return text_; }

 private:
  char text_[256];
  int size_ = 0;
};

/// As the default of a parameter, where its caller is.
struct Caller {
  const char* file;
  int line;

  JITRUN_INLINE Caller(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}
};

template <class... Parts>
[[noreturn]] __attribute__((noinline)) void fail_with(Caller caller, const Parts&... part) {
  Message message;
  fail((message << ... << part).text(), caller.file, caller.line);
}

/// The first of several extents. It notes the caller, which no parameter after a pack can.
struct Extent {
  int64_t value;
  Caller caller;

  template <Integer I>
  JITRUN_INLINE Extent(I value, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : value(value), caller(file, line) {}
};

/// The number of elements, or -1 if an extent is negative or their bytes would overflow.
template <class T, int N>
JITRUN_INLINE int64_t count_elements(const int64_t (&shape)[N]) {
  constexpr int64_t most = (int64_t{1} << 62) / sizeof(T);
  int64_t count = 1;  // As if no extent were 0, since the strides must fit too.
  bool is_empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0 || ((count | extent) >> 24 != 0 && extent > most / count)) return -1;
    is_empty |= extent == 0;
    count *= extent + (extent == 0);
  }
  return is_empty ? 0 : count;
}

}  // namespace jitrun::detail

// These have a namespace to themselves, so that argument-dependent look-up finds nothing of ours.
namespace jitrun::views {

struct All {};
struct None {};

/// A slice's start or stop.
struct Bound {
  int64_t value = 0;
  bool is_given = false;

  JITRUN_INLINE Bound(None) {}
  template <detail::Integer I>
  JITRUN_INLINE Bound(I value) : value(value), is_given(true) {}
};

/// As Python's. A negative bound counts from the end, and one beyond an end is cut to it.
class slice {
 public:
  JITRUN_INLINE explicit slice(Bound stop) : stop_(stop) {}
  JITRUN_INLINE slice(Bound start, Bound stop) : start_(start), stop_(stop) {}
  template <detail::Integer I>
  JITRUN_INLINE slice(Bound start, Bound stop, I step, detail::Caller caller = {})
      : start_(start), stop_(stop), step_(step) {
    detail::may_make_strided_view<I>();
    if (step == 0) detail::fail_with(caller, "a slice's step is 0");
  }
  JITRUN_INLINE slice(Bound start, Bound stop, None) : start_(start), stop_(stop) {}

  struct Range {
    int64_t first, count, step;
  };
  /// The indices that such a slice takes from an axis.
  JITRUN_INLINE static Range indices(Bound start, Bound stop, int64_t step, int64_t extent,
                                     detail::Caller caller = {}) {
    if (step == 0) detail::fail_with(caller, "a slice's step is 0");
    slice asked(start, stop);
    asked.step_ = step;
    return asked.within(extent);
  }

 private:
  friend struct detail::Views;

  JITRUN_INLINE Range within(int64_t extent) const {
    const int64_t lowest = step_ > 0 ? 0 : -1, highest = lowest + extent;
    const int64_t first = place(start_, step_ > 0 ? lowest : highest, extent, lowest);
    const int64_t end = place(stop_, step_ > 0 ? highest : lowest, extent, lowest);
    const int64_t span = step_ > 0 ? end - first : first - end;
    if (span <= 0) return {0, 0, 1};
    const int64_t count = uint64_t(span - 1) / (step_ > 0 ? step_ : -uint64_t(step_)) + 1;
    return {first, count, step_};
  }
  JITRUN_INLINE static int64_t place(Bound bound, int64_t otherwise, int64_t extent,
                                     int64_t lowest) {
    if (!bound.is_given) return otherwise;
    return bound.value < 0 ? max(bound.value + extent, lowest) : min(bound.value, lowest + extent);
  }

  Bound start_ = None(), stop_;
  int64_t step_ = 1;
};

template <class T>
class Iterator {
 public:
  using value_type = detail::value_t<T>;
  using difference_type = ptrdiff_t;
  using pointer = T*;
  using reference = T&;
  using iterator_category = std::random_access_iterator_tag;

  Iterator() = default;
  JITRUN_INLINE Iterator(T* data, int64_t stride, int64_t index)
      : data_(data), stride_(stride), index_(index) {}
  template <class U>
    requires detail::is_same<const U, T>
  JITRUN_INLINE Iterator(const Iterator<U>& other)
      : data_(other.data_), stride_(other.stride_), index_(other.index_) {}

  JITRUN_INLINE T& operator[](ptrdiff_t n) const {
    return *(detail::unit_stride ? data_ + (index_ + n)
                                 : (T*)((char*)data_ + (index_ + n) * stride_));
  }

  // clang-format off
  JITRUN_INLINE T& operator*() const { return (*this)[0]; }
  JITRUN_INLINE T* operator->() const { return &(*this)[0]; }
  JITRUN_INLINE Iterator& operator+=(ptrdiff_t n) { index_ += n; return *this; }
  JITRUN_INLINE Iterator& operator-=(ptrdiff_t n) { index_ -= n; return *this; }
  JITRUN_INLINE Iterator& operator++() { return *this += 1; }
  JITRUN_INLINE Iterator& operator--() { return *this -= 1; }
  JITRUN_INLINE Iterator operator++(int) { return {data_, stride_, index_++}; }
  JITRUN_INLINE Iterator operator--(int) { return {data_, stride_, index_--}; }
  JITRUN_INLINE friend Iterator operator+(Iterator it, ptrdiff_t n) { return it += n; }
  JITRUN_INLINE friend Iterator operator+(ptrdiff_t n, Iterator it) { return it += n; }
  JITRUN_INLINE friend Iterator operator-(Iterator it, ptrdiff_t n) { return it -= n; }
  JITRUN_INLINE friend ptrdiff_t operator-(Iterator a, Iterator b) { return a.index_ - b.index_; }
  JITRUN_INLINE friend bool operator==(Iterator a, Iterator b) { return a.index_ == b.index_; }
  JITRUN_INLINE friend bool operator<(Iterator a, Iterator b) { return a.index_ < b.index_; }
  JITRUN_INLINE friend bool operator>(Iterator a, Iterator b) { return a.index_ > b.index_; }
  JITRUN_INLINE friend bool operator<=(Iterator a, Iterator b) { return a.index_ <= b.index_; }
  JITRUN_INLINE friend bool operator>=(Iterator a, Iterator b) { return a.index_ >= b.index_; }
  // clang-format on

 private:
  template <class>
  friend class Iterator;

  T* data_ = nullptr;
  int64_t stride_ = 0, index_ = 0;
};

}  // namespace jitrun::views

namespace jitrun {

using views::slice;
inline constexpr views::All all{};
inline constexpr views::None none{};

}  // namespace jitrun

namespace jitrun::detail {

template <>
inline constexpr bool is_range<slice> = true;
template <>
inline constexpr bool is_range<views::All> = true;

/// What ndarray's members of the same names do. `T` is const for a view that is.
struct Views {
  using Extent = detail::Extent;

  template <class T, class V, int N, class... Index>
  JITRUN_INLINE static auto select(const ndarray<const V, N>& whole, Index... index) {
    static_assert(sizeof...(Index) <= N, "an ndarray takes at most one index for each dimension");
    constexpr int rank = N - (0 + ... + Integer<Index>);
    constexpr bool is_number[] = {Integer<Index>...};
    if constexpr (sizeof...(Index) == N && is_number[sizeof...(Index) - 1])
      may_make_strided_view<T>();
    ndarray<T, rank> view;
    view.data_ = whole.data_;
    int from = 0, to = 0;
    (take(whole, from++, view, to, index), ...);
    for (; from < N; ++from) take(whole, from, view, to, all);
    return view;
  }

  template <class T, class V, int N>
  JITRUN_INLINE static ndarray<T, N> transposed(const ndarray<const V, N>& whole) {
    if constexpr (N > 1) may_make_strided_view<T>();
    ndarray<T, N> view;
    view.data_ = whole.data_;
    for (int k = 0; k < N; ++k) {
      view.shape_[k] = whole.shape_[N - 1 - k];
      view.strides_[k] = whole.strides_[N - 1 - k];
    }
    return view;
  }

  template <class T, int... Axis, class V, int N>
  JITRUN_INLINE static ndarray<T, N> permuted(const ndarray<const V, N>& whole) {
    may_make_strided_view<T>();
    ndarray<T, N> view;
    view.data_ = whole.data_;
    int k = 0;
    ((view.shape_[k] = whole.shape_[Axis], view.strides_[k++] = whole.strides_[Axis]), ...);
    return view;
  }

  template <class T, class V, int N, class... Rest>
  JITRUN_INLINE static auto reshaped(const ndarray<const V, N>& whole, Extent first, Rest... rest) {
    constexpr int rank = 1 + sizeof...(Rest);
    const int64_t asked[] = {first.value, static_cast<int64_t>(rest)...};
    int64_t shape[rank];
    int open = -1;  // The first extent of -1, which takes what the others leave.
    for (int k = 0; k < rank; ++k) {
      if (asked[k] == -1 && open < 0) open = k;
      shape[k] = open == k ? 1 : asked[k];
    }
    int64_t count = count_elements<T>(shape);
    for (int k = 0; k < rank; ++k) {
      if (open == k && count > 0) count *= shape[k] = whole.size() / count;
    }
    if (count != whole.size() || (open >= 0 && count_elements<T>(shape) == 0 && shape[open] != 0))
      fail_with(first.caller, "cannot reshape ", whole.shape_, " to ", asked);
    ndarray<T, rank> view = packed<T>(whole.data_, shape);
    if (count != 0 && !Arrays::is_packed(whole) && !restride(whole, view)) {
      fail_with(first.caller, "cannot reshape ", whole.shape_, " to ", asked,
                " without moving its elements. Reshape a jitrun::copy of it");
    }
    return view;
  }

  template <class T, int N>
  JITRUN_INLINE static ndarray<T, N> packed(const T* data, const int64_t (&shape)[N]) {
    ndarray<T, N> view;
    view.data_ = const_cast<value_t<T>*>(data);
    int64_t stride = sizeof(T);
    for (int k = N - 1; k >= 0; stride *= shape[k--]) {
      view.shape_[k] = shape[k];
      view.strides_[k] = stride;
    }
    return view;
  }

  template <class T, class... Rest>
  JITRUN_INLINE static auto over(T* data, Extent first, Rest... rest) {
    const int64_t shape[] = {first.value, static_cast<int64_t>(rest)...};
    if (count_elements<T>(shape) < 0) fail_with(first.caller, "no array has the shape ", shape);
    return packed<T>(data, shape);
  }

  template <class T, class V>
  JITRUN_INLINE static views::Iterator<T> iterator(const ndarray<const V>& view, int64_t index) {
    return {view.data_, view.strides_[0], index};
  }

  template <class V, int N>
  JITRUN_INLINE static auto& shape_of(const ndarray<const V, N>& view) {
    return view.shape_;
  }
  template <class V, int N>
  JITRUN_INLINE static auto& strides_of(const ndarray<const V, N>& view) {
    return view.strides_;
  }

 private:
  // Applies one index, to the axis `from`.
  template <class Whole, class View, class Index>
  JITRUN_INLINE static void take(const Whole& whole, int from, View& view, int& to, Index index) {
    const int64_t extent = whole.shape_[from], stride = whole.strides_[from];
    if constexpr (Integer<Index>) {
#ifndef __CUDACC_RTC__
      __jitrun_check_index(whole.data_, from, sizeof whole.shape_ / 8, index, extent);
#elif defined(JITRUN_BOUNDSCHECK)
      if (uint64_t(index) >= uint64_t(extent))
        out_of_bounds(whole.data_, from, sizeof whole.shape_ / 8, index, extent, "", 0);
#endif
      view.data_ = Whole::step(view.data_, int64_t(index) * stride);
    } else if constexpr (is_same<Index, views::All>) {
      view.shape_[to] = extent;
      view.strides_[to++] = stride;
    } else {
      static_assert(is_same<Index, slice>, "an ndarray's indices are integers, slices or all");
      const auto range = index.within(extent);
      view.data_ = Whole::step(view.data_, range.first * stride);
      view.shape_[to] = range.count;
      view.strides_[to++] = int64_t(uint64_t(stride) * range.step);
    }
  }

  // Gives `view` strides that visit the elements of `whole` in the same order, if any do. From the
  // last axis on, each of the view's must lie within a run of the whole's that has one stride.
  template <class V, int N, class View>
  static bool restride(const ndarray<const V, N>& whole, View& view) {
    int from = N;
    int64_t left = 1, stride = sizeof(V);  // Of the run.
    for (int to = sizeof view.shape_ / 8 - 1; to >= 0; --to) {
      const int64_t extent = view.shape_[to];
      while (left % extent != 0) {
        if (whole.shape_[--from] == 1) continue;
        if (left == 1) stride = whole.strides_[from];
        if (whole.strides_[from] != stride * left) return false;
        left *= whole.shape_[from];
      }
      view.strides_[to] = stride;
      stride *= extent;
      left /= extent;
    }
    constexpr int last = sizeof view.shape_ / 8 - 1;
    return !unit_stride || view.shape_[last] == 1 || view.strides_[last] == sizeof(V);
  }
};

}  // namespace jitrun::detail
