// The sorting algorithms of <algorithm>. None recurses or allocates, since a GPU thread has only a
// small stack.

#pragma once

#include <jitrun/language.h>

#include <functional>

namespace jitrun::detail {

template <class It, class Less>
constexpr void insertion_sort(It first, It last, Less less) {
  for (It next = first; next != last; ++next) {
    auto value = std::move(*next);
    It hole = next;
    for (; hole != first && less(value, *(hole - 1)); --hole) *hole = std::move(*(hole - 1));
    *hole = std::move(value);
  }
}

// Restores a max-heap of `size` elements in which only `parent` may be too small.
template <class It, class Less>
constexpr void sift_down(It heap, ptrdiff_t size, ptrdiff_t parent, Less less) {
  auto value = std::move(heap[parent]);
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

// Keeps the smallest elements in a heap, then takes the heap apart from its largest down.
template <class It, class Less = less<>>
constexpr void partial_sort(It first, It middle, It last, Less less = {}) {
  const ptrdiff_t size = middle - first;
  if (size == 0) return;
  for (ptrdiff_t i = size / 2; i-- > 0;) jitrun::detail::sift_down(first, size, i, less);
  for (; middle != last; ++middle) {
    if (!less(*middle, *first)) continue;
    swap(*middle, *first);
    jitrun::detail::sift_down(first, size, 0, less);
  }
  for (ptrdiff_t i = size - 1; i > 0; --i) {
    swap(*first, first[i]);
    jitrun::detail::sift_down(first, i, 0, less);
  }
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
constexpr bool is_sorted(It first, It last, Less less = {}) {
  for (ptrdiff_t i = 1; i < last - first; ++i) {
    if (less(first[i], first[i - 1])) return false;
  }
  return true;
}

}  // namespace std
