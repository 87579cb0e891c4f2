// The sorting and heap algorithms of <algorithm>. None recurses or allocates, since a GPU thread
// has only a small stack.

#pragma once

#include <jitrun/language.h>

#include <functional>
#include <iterator>

namespace jitrun::detail {

template <class It, class Less>
constexpr void insertion_sort(It first, It last, Less less) {
  for (It next = first; next != last; ++next) {
    std::iter_value_t<It> value = std::move(*next);
    It hole = next;
    for (; hole != first && less(value, *(hole - 1)); --hole) *hole = std::move(*(hole - 1));
    *hole = std::move(value);
  }
}

// Restores a max-heap of `size` elements in which only `parent` may be too small.
template <class It, class Less>
constexpr void sift_down(It heap, ptrdiff_t size, ptrdiff_t parent, Less less) {
  std::iter_value_t<It> value = std::move(heap[parent]);
  for (ptrdiff_t child = 2 * parent + 1; child < size; child = 2 * parent + 1) {
    if (child + 1 < size && less(heap[child], heap[child + 1])) ++child;
    if (!less(value, heap[child])) break;
    heap[parent] = std::move(heap[child]);
    parent = child;
  }
  heap[parent] = std::move(value);
}

}  // namespace jitrun::detail

namespace std {

template <class It, class Less = less<>>
constexpr void make_heap(It first, It last, Less less = {}) {
  const ptrdiff_t size = last - first;
  for (ptrdiff_t i = size / 2; i-- > 0;) jitrun::detail::sift_down(first, size, i, less);
}

template <class It, class Less = less<>>
constexpr void push_heap(It first, It last, Less less = {}) {
  for (ptrdiff_t i = (last - first) - 1; i > 0 && less(first[(i - 1) / 2], first[i]);
       i = (i - 1) / 2)
    swap(first[(i - 1) / 2], first[i]);
}

template <class It, class Less = less<>>
constexpr void pop_heap(It first, It last, Less less = {}) {
  const ptrdiff_t rest = (last - first) - 1;
  if (rest <= 0) return;
  swap(*first, first[rest]);
  jitrun::detail::sift_down(first, rest, 0, less);
}

template <class It, class Less = less<>>
constexpr void sort_heap(It first, It last, Less less = {}) {
  for (; last - first > 1; --last) std::pop_heap(first, last, less);
}

template <class It, class Less = less<>>
constexpr It is_heap_until(It first, It last, Less less = {}) {
  for (ptrdiff_t i = 1; i < last - first; ++i) {
    if (less(first[(i - 1) / 2], first[i])) return first + i;
  }
  return last;
}

template <class It, class Less = less<>>
constexpr bool is_heap(It first, It last, Less less = {}) {
  return std::is_heap_until(first, last, less) == last;
}

// Keeps the smallest elements in a heap, then takes the heap apart from its largest down.
template <class It, class Less = less<>>
constexpr void partial_sort(It first, It middle, It last, Less less = {}) {
  const ptrdiff_t size = middle - first;
  if (size == 0) return;
  std::make_heap(first, middle, less);
  for (; middle != last; ++middle) {
    if (!less(*middle, *first)) continue;
    swap(*middle, *first);
    jitrun::detail::sift_down(first, size, 0, less);
  }
  std::sort_heap(first, first + size, less);
}

template <class It, class Out, class Less = less<>>
constexpr Out partial_sort_copy(It first, It last, Out out, Out out_last, Less less = {}) {
  ptrdiff_t size = 0;
  for (; first != last && size < out_last - out; ++first) out[size++] = *first;
  if (size == 0) return out;
  std::make_heap(out, out + size, less);
  for (; first != last; ++first) {
    if (!less(*first, *out)) continue;
    *out = *first;
    jitrun::detail::sift_down(out, size, 0, less);
  }
  std::sort_heap(out, out + size, less);
  return out + size;
}

template <class It, class Less = less<>>
constexpr void sort(It first, It last, Less less = {}) {
  constexpr ptrdiff_t kShort = 32;
  if (last - first <= kShort) {
    jitrun::detail::insertion_sort(first, last, less);
  } else {
    std::partial_sort(first, last, last, less);
  }
}

template <class It, class Less = less<>>
constexpr void nth_element(It first, It nth, It last, Less less = {}) {
  if (nth != last) std::partial_sort(first, nth + 1, last, less);
}

template <class It, class Less = less<>>
constexpr It is_sorted_until(It first, It last, Less less = {}) {
  for (ptrdiff_t i = 1; i < last - first; ++i) {
    if (less(first[i], first[i - 1])) return first + i;
  }
  return last;
}

template <class It, class Less = less<>>
constexpr bool is_sorted(It first, It last, Less less = {}) {
  return std::is_sorted_until(first, last, less) == last;
}

}  // namespace std
