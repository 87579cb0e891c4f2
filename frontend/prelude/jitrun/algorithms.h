// Whole-array algorithms. Each is parallel on the target, and serial within a parallel loop.
//
// The loop analysis does not look into `opaque`, so a function that is passed there is also named
// in code that never runs, for the analysis to see what it touches.
#pragma once

#include <jitrun/algorithms/assign.h>
#ifdef __JITRUN_CPU__
#include <jitrun/cpu_algorithms.h>
#else
#include <jitrun/cuda_algorithms.h>
#endif

namespace jitrun {
namespace detail {

struct Plus {
  template <class T>
  JITRUN_INLINE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

template <class A, class B>
JITRUN_INLINE void check_lengths(const A& a, const B& b, const char* what, Caller caller) {
  if (a.size() != b.size())
    fail_with(caller, what, " differ in length: ", a.size(), " and ", b.size());
}

namespace opaque {

template <class S, class T, class F>
void scan(ndarray<const S> in, ndarray<T> out, F f, Maybe<T> start, Caller caller) {
  check_lengths(in, out, "a scan's input and output", caller);
  const Snapshot<S, 1> source(in, out, caller);
  if (in.size() != 0) scan_on_target(source.view, out, f, start, caller);
}

template <class K, class V>
void sort(ndarray<K> keys, ndarray<V> values, Caller caller) {
  if (keys.size() > 1) sort_on_target(keys, values, caller);
}

template <class K, class V>
void sort_by_key(ndarray<K> keys, ndarray<V> values, Caller caller) {
  check_lengths(keys, values, "the keys and the values", caller);
  opaque::sort(keys, values, caller);
}

template <class K>
array<int64_t> argsort(ndarray<const K> keys, Caller caller) {
  const array<int64_t> order = allocate<int64_t>({keys.size()}, caller);
  fill(ndarray<int64_t>(order), FromIndex());
  const array<K> copied = opaque::copy(keys, caller);
  opaque::sort(ndarray<K>(copied), ndarray<int64_t>(order), caller);
  return order;
}

template <class T, class F>
array<T> select(ndarray<const T> x, F keeps, Caller caller) {
  return x.size() != 0 ? select_on_target(x, keeps, caller) : allocate<T>({0}, caller);
}

}  // namespace opaque
}  // namespace detail

/// out[k] = in[0] + ... + in[k], in the type of `out`. `f` must be associative.
template <class S, class T, class F = detail::Plus>
void inclusive_scan(ndarray<const S> in, ndarray<T> out, F f = {}, detail::Caller caller = {}) {
  if (false) f(out[0], out[0]);
  detail::opaque::scan(in, out, f, detail::Maybe<T>(), caller);
}

/// out[k] = start + in[0] + ... + in[k - 1].
template <class S, class T, class F = detail::Plus>
void exclusive_scan(ndarray<const S> in, ndarray<T> out, detail::NonDeduced<T> start, F f = {},
                    detail::Caller caller = {}) {
  if (false) f(out[0], out[0]);
  detail::opaque::scan(in, out, f, detail::Maybe<T>(start), caller);
}

// The sorts are stable, and put NaNs last.
template <class K>
void sort(ndarray<K> keys, detail::Caller caller = {}) {
  static_assert(!detail::is_same<K, const K>, "sort needs keys that it can write");
  detail::opaque::sort(keys, ndarray<detail::NoValue>(), caller);
}
template <class K, class V>
void sort_by_key(ndarray<K> keys, ndarray<V> values, detail::Caller caller = {}) {
  detail::opaque::sort_by_key(keys, values, caller);
}
template <class K>
array<int64_t> argsort(ndarray<const K> keys, detail::Caller caller = {}) {
  return detail::opaque::argsort(keys, caller);
}

/// The elements for which `keeps` holds, in order. It may be asked about each more than once.
template <class T, class F>
array<T> select(ndarray<const T> x, F keeps, detail::Caller caller = {}) {
  if (false) keeps(x[0]);
  return detail::opaque::select(x, keeps, caller);
}

}  // namespace jitrun
