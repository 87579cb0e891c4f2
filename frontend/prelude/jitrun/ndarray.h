// ndarray<T, N>: a strided view of N dimensions.
#pragma once

#include <jitrun/abi.h>
#include <jitrun/base.h>
#include <jitrun/fail.h>
#include <jitrun/watch.h>

namespace jitrun::detail {

// Whether the last axis of every view in this compile is contiguous. The generated code defines it,
// which lets one ndarray type serve all layouts and still vectorise. See also
// <jitrun/unit_strides.h>.
extern const bool unit_stride;

struct Arrays;
struct Views;  // In <jitrun/views.h>.
/// Whether an index is a slice, or `all`.
template <class Index>
inline constexpr bool is_range = false;
template <class V>
struct Distinct;

template <class T>
struct Value {
  using type = T;
};
template <class T>
struct Value<const T> : Value<T> {};
template <class T>
struct Value<T&> : Value<T> {};
template <class T>
struct Value<T&&> : Value<T> {};
/// T without a reference or const.
template <class T>
using value_t = typename Value<T>::type;

template <class T>
struct Referent : Identity<T> {};
template <class T>
struct Referent<T&> : Identity<T> {};
template <class T>
struct Referent<T&&> : Identity<T> {};
/// T without a reference.
template <class T>
using referent_t = typename Referent<T>::type;

/// An array's element as C++ would have it. That changes only a `bool`: any byte but 0 is true.
template <class T>
JITRUN_INLINE constexpr decltype(auto) canonical(T&& element) {
  if constexpr (is_same<value_t<T>, bool>) {
    if (__builtin_is_constant_evaluated()) return bool(element);
    return *reinterpret_cast<const unsigned char*>(&element) != 0;
  } else {
    return static_cast<T&&>(element);
  }
}
template <class T>
JITRUN_INLINE constexpr T& made_canonical(T& element) {
  if constexpr (is_same<T, bool>) element = canonical(element);
  return element;
}

// For Clang, boundscheck works on the IR. For NVRTC, an index carries the line that it is on.
#ifdef JITRUN_BOUNDSCHECK
struct Subscript {
  template <class Index>
    requires(!is_range<Index>)
  JITRUN_INLINE Subscript(Index i, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : value(i), file(file), line(line) {}

  int64_t value;
  const char* file;
  int line;
};
#endif

}  // namespace jitrun::detail

template <class T, int N = 1>
class ndarray;

// Assignment rebinds a view, so `a[i] = b[i]` on rows would do nothing at all.
#define JITRUN_REBINDS_ONLY_VARIABLES                                                           \
  JITRUN_INLINE ndarray() = default;                                                            \
  ndarray(const ndarray&) = default;                                                            \
  ndarray& operator=(const ndarray&) & = default;                                               \
  template <class U>                                                                            \
  JITRUN_INLINE void operator=(const U&) && {                                                   \
    static_assert(sizeof(U) == 0,                                                               \
                  "a row is a view, so assigning to it would change no element. Write a loop"); \
  }

// The members that give a view of `Element`s. They are templates, and so cost nothing until used.
#define JITRUN_GIVES_VIEWS(Element)                                                   \
  template <class... Extents, class Views = jitrun::detail::Views>                    \
  JITRUN_INLINE ndarray(Element* data, typename Views::Extent first, Extents... rest) \
      : ndarray(Views::over(data, first, rest...)) {}                                 \
  template <class Views = jitrun::detail::Views>                                      \
  JITRUN_INLINE ndarray transposed() const {                                          \
    return Views::template transposed<Element>(*this);                                \
  }                                                                                   \
  template <class... Extents, class Views = jitrun::detail::Views>                    \
  JITRUN_INLINE auto reshaped(typename Views::Extent first, Extents... rest) const {  \
    return Views::template reshaped<Element>(*this, first, rest...);                  \
  }                                                                                   \
  template <class Views = jitrun::detail::Views>                                      \
    requires(N == 1)                                                                  \
  JITRUN_INLINE auto begin() const {                                                  \
    return Views::template iterator<Element>(*this, 0);                               \
  }                                                                                   \
  template <class Views = jitrun::detail::Views>                                      \
    requires(N == 1)                                                                  \
  JITRUN_INLINE auto end() const {                                                    \
    return Views::template iterator<Element>(*this, this->size());                    \
  }                                                                                   \
  template <class... Index, class Views = jitrun::detail::Views>                      \
    requires(jitrun::detail::is_range<Index> || ...)                                  \
  JITRUN_INLINE auto operator()(Index... indices) const {                             \
    return Views::template select<Element>(*this, indices...);                        \
  }

template <class T, int N>
class ndarray<const T, N> {
  static_assert(N >= 1, "an ndarray has at least one dimension");

 public:
  using value_type = T;

  JITRUN_REBINDS_ONLY_VARIABLES
  JITRUN_GIVES_VIEWS(const T)

  JITRUN_INLINE int64_t shape(int axis) const { return shape_[axis < 0 ? axis + N : axis]; }
  JITRUN_INLINE int64_t size() const {
    int64_t count = shape_[0];
    if constexpr (N > 1) {
      for (int k = 1; k < N; ++k) count *= shape_[k];
    }
    return count;
  }
  JITRUN_INLINE const T* data() const { return data_; }

#ifdef JITRUN_BOUNDSCHECK
  JITRUN_INLINE decltype(auto) operator[](jitrun::detail::Subscript i) const {
    return index<const T>(checked(i));
  }
  template <class... Index>
    requires(!(jitrun::detail::is_range<Index> || ...))
  JITRUN_INLINE const T& operator()(jitrun::detail::Subscript first, Index... rest) const {
    return element(checked(first, rest...), rest...);
  }
#else
  /// An element or, with N > 1, a row.
  JITRUN_INLINE decltype(auto) operator[](int64_t i) const { return index<const T>(i); }
  template <class... Index>
    requires(!(jitrun::detail::is_range<Index> || ...))
  JITRUN_INLINE const T& operator()(Index... indices) const {
    return element(indices...);
  }
#endif

 protected:
#ifdef JITRUN_BOUNDSCHECK
  template <class... Index>
  JITRUN_INLINE int64_t checked(jitrun::detail::Subscript first, Index... rest) const {
    const int64_t indices[] = {first.value, static_cast<int64_t>(rest)...};
#pragma unroll
    for (int k = 0; k <= int(sizeof...(rest)); ++k) {
      if (static_cast<uint64_t>(indices[k]) >= static_cast<uint64_t>(shape_[k]))
        jitrun::detail::out_of_bounds(data_, k, N, indices[k], shape_[k], first.file, first.line);
    }
    return first.value;
  }
#endif

  template <class U>
  JITRUN_INLINE decltype(auto) index(int64_t i) const {
#ifndef __CUDACC_RTC__
    __jitrun_check_index(data_, 0, N, i, shape_[0]);
#endif
    if constexpr (N == 1) {
      return *(jitrun::detail::unit_stride ? (U*)data_ + i : (U*)((char*)data_ + i * strides_[0]));
    } else {
      ndarray<U, N - 1> row;
      row.data_ = step(data_, i * strides_[0]);
      for (int k = 1; k < N; ++k) {
        row.shape_[k - 1] = shape_[k];
        row.strides_[k - 1] = strides_[k];
      }
      return row;
    }
  }

  template <class... Index>
  JITRUN_INLINE T& element(Index... indices) const {
    static_assert(sizeof...(Index) == N, "an ndarray takes one index for each dimension");
    static_assert((jitrun::detail::Integer<Index> && ...), "an ndarray's indices are integers");
    T* at = data_;
    int axis = 0;
    ((at = advance(at, axis++, static_cast<int64_t>(indices))), ...);
    return *at;
  }

  template <class, int>
  friend class ndarray;
  friend struct jitrun::detail::Arrays;
  friend struct jitrun::detail::Views;
  template <class>
  friend struct jitrun::detail::Distinct;

  JITRUN_INLINE static T* step(T* from, int64_t bytes) { return (T*)((char*)from + bytes); }
  JITRUN_INLINE T* advance(T* from, int axis, int64_t i) const {
#ifndef __CUDACC_RTC__
    __jitrun_check_index(data_, axis, N, i, shape_[axis]);
#endif
    return axis == N - 1 && jitrun::detail::unit_stride ? from + i : step(from, i * strides_[axis]);
  }

  T* data_ = nullptr;
  int64_t shape_[N] = {};
  int64_t strides_[N] = {};  // In bytes.
};

// Deriving lets an ndarray<T> go to a template that asks for an ndarray<const T>.
template <class T, int N>
class ndarray : public ndarray<const T, N> {
 public:
  JITRUN_REBINDS_ONLY_VARIABLES
  JITRUN_GIVES_VIEWS(T)

  JITRUN_INLINE T* data() const { return this->data_; }
#ifdef JITRUN_BOUNDSCHECK
  JITRUN_INLINE decltype(auto) operator[](jitrun::detail::Subscript i) const {
    return this->template index<T>(this->checked(i));
  }
  template <class... Index>
    requires(!(jitrun::detail::is_range<Index> || ...))
  JITRUN_INLINE T& operator()(jitrun::detail::Subscript first, Index... rest) const {
    return this->element(this->checked(first, rest...), rest...);
  }
#else
  JITRUN_INLINE decltype(auto) operator[](int64_t i) const { return this->template index<T>(i); }
  template <class... Index>
    requires(!(jitrun::detail::is_range<Index> || ...))
  JITRUN_INLINE T& operator()(Index... indices) const {
    return this->element(indices...);
  }
#endif
};

#undef JITRUN_REBINDS_ONLY_VARIABLES
#undef JITRUN_GIVES_VIEWS

namespace jitrun::detail {

/// What generated code does to ndarrays and pointers alike.
struct Arrays {
  template <class T, int N>
  JITRUN_INLINE static ndarray<T, N> make(const abi::Slot& slot, T* data) {
    ndarray<T, N> array;
    array.data_ = const_cast<value_t<T>*>(data);
    for (int k = 0; k < N; ++k) {
      array.shape_[k] = slot.shape[k];
      array.strides_[k] = slot.strides[k];
    }
    return array;
  }

  template <class T, int N>
  JITRUN_INLINE static bool has_unit_stride(const ndarray<const T, N>& array) {
    return unit_stride || array.strides_[N - 1] == sizeof(T) || array.shape_[N - 1] <= 1;
  }
  /// With `Known`, tells the optimiser that has_unit_stride() holds.
  template <bool Known, class V>
  JITRUN_INLINE static V with_unit_stride(V array) {
    if constexpr (Known) array.strides_[sizeof array.strides_ / 8 - 1] = sizeof *array.data_;
    return array;
  }

  /// The same array, known to have these extents, no gaps, and an address with this alignment.
  template <size_t Alignment, int64_t... Extent, class T, int N>
  JITRUN_INLINE static ndarray<T, N> as_packed(ndarray<T, N> array) {
    if constexpr (Alignment > 1)  // This costs a GPU its read-only loads.
      array.data_ = (value_t<T>*)__builtin_assume_aligned(array.data_, Alignment);
    int64_t bytes = (sizeof(T) * ... * Extent);
    int axis = 0;  // After a loop, NVRTC would learn the extents too late to unroll by them.
    ((array.shape_[axis] = Extent, array.strides_[axis++] = bytes /= Extent), ...);
    return array;
  }

  /// A matrix of the same shape, each of whose rows is the contiguous `row`.
  template <class T>
  JITRUN_INLINE static ndarray<T, 2> with_every_row_at(ndarray<T, 2> matrix, value_t<T>* row) {
    matrix.data_ = row;
    matrix.strides_[0] = 0;
    matrix.strides_[1] = sizeof(T);
    return matrix;
  }

  /// Whether its elements lie side by side, in C order.
  template <class T, int N>
  JITRUN_INLINE static bool is_packed(const ndarray<T, N>& array) {
    int64_t bytes = sizeof(T);
    for (int k = N - 1; k >= 0; bytes *= array.shape_[k--]) {
      if (array.shape_[k] != 1 && array.strides_[k] != bytes) return false;
    }
    return true;
  }

  template <class T, int N>
  static abi::Footprint footprint(const ndarray<T, N>& array) {
    return {array.data_, sizeof(T), N, array.shape_, array.strides_};
  }
  template <class T>
  static abi::Footprint footprint(T* pointer) {
    long size = 1;
    if constexpr (requires { sizeof(T); }) size = sizeof(T);  // It may be void.
    return {(const void*)pointer, size, -1, nullptr, nullptr};
  }
};

}  // namespace jitrun::detail
