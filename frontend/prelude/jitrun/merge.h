// The algorithms of <algorithm> that merge. The stable ones rotate where the host's would take a
// buffer, which costs a factor of log n. None recurses.

#pragma once

#include <jitrun/sort.h>

namespace std {

template <class It>
constexpr void reverse(It first, It last) {
  for (; first != last && first != --last; ++first) swap(*first, *last);
}

template <class It>
constexpr It rotate(It first, It middle, It last) {
  if (first == middle) return last;
  if (middle == last) return first;
  std::reverse(first, middle);
  std::reverse(middle, last);
  std::reverse(first, last);
  return first + (last - middle);
}

}  // namespace std

namespace jitrun::detail {

// Up to this length, insertion is quicker than rotation.
inline constexpr ptrdiff_t kShortRun = 16;

// Takes two sorted runs, and brings the `count` smallest elements to the front. That leaves two
// sorted runs on each side.
template <class It, class Less>
constexpr void split_runs(It first, ptrdiff_t size, ptrdiff_t count, Less less) {
  const ptrdiff_t middle = std::is_sorted_until(first, first + size, less) - first;
  // How many of them come from the first run.
  ptrdiff_t low = count > size - middle ? count - (size - middle) : 0;
  ptrdiff_t high = count < middle ? count : middle;
  while (low < high) {
    const ptrdiff_t i = low + (high - low) / 2;
    if (less(first[middle + count - i - 1], first[i])) {
      high = i;
    } else {
      low = i + 1;
    }
  }
  std::rotate(first + low, first + middle, first + (middle + count - low));
}

// Writes the elements that are in the first range alone, in both, or in the other alone.
template <bool First, bool Both, bool Second, class It, class Other, class Out, class Less>
constexpr Out combine_sets(It first, It last, Other other, Other other_last, Out out, Less less) {
  while (first != last && other != other_last) {
    if (less(*first, *other)) {
      if constexpr (First) *out++ = *first;
      ++first;
    } else if (less(*other, *first)) {
      if constexpr (Second) *out++ = *other;
      ++other;
    } else {
      if constexpr (Both) *out++ = *first;
      ++first;
      ++other;
    }
  }
  if constexpr (First) {
    for (; first != last; ++first) *out++ = *first;
  }
  if constexpr (Second) {
    for (; other != other_last; ++other) *out++ = *other;
  }
  return out;
}

}  // namespace jitrun::detail

namespace std {

// Splits ever smaller aligned blocks in half. Each block shows where its two runs meet, so nothing
// has to be remembered.
template <class It, class Less = less<>>
constexpr void inplace_merge(It first, It middle, It last, Less less = {}) {
  if (first == middle || middle == last || !less(*middle, *(middle - 1))) return;
  const ptrdiff_t size = last - first;
  ptrdiff_t half = 1;
  while (2 * half < size) half *= 2;
  for (; half >= jitrun::detail::kShortRun; half /= 2) {
    for (ptrdiff_t at = 0; at + half < size; at += 2 * half)
      jitrun::detail::split_runs(first + at, size - at < 2 * half ? size - at : 2 * half, half,
                                 less);
  }
  jitrun::detail::insertion_sort(first, last, less);
}

template <class It, class Less = less<>>
constexpr void stable_sort(It first, It last, Less less = {}) {
  const ptrdiff_t size = last - first;
  const auto place = [&](ptrdiff_t at) { return first + (at < size ? at : size); };
  ptrdiff_t run = jitrun::detail::kShortRun;
  for (ptrdiff_t at = 0; at < size; at += run)
    jitrun::detail::insertion_sort(first + at, place(at + run), less);
  for (; run < size; run *= 2) {
    for (ptrdiff_t at = 0; at + run < size; at += 2 * run)
      std::inplace_merge(first + at, first + (at + run), place(at + 2 * run), less);
  }
}

// Joins partitioned blocks as a binary counter carries, so that it tests each element once.
template <class It, class Test>
constexpr It stable_partition(It first, It last, Test test) {
  const ptrdiff_t size = last - first;
  ptrdiff_t passed_in[48];  // For each bit set in i, how many passed in the block of that size.
  ptrdiff_t passed = 0;
  for (ptrdiff_t i = 0; i < size; ++i) {
    passed = test(first[i]) ? 1 : 0;
    int bit = 0;
    for (ptrdiff_t start = i; start != 0 && (i == size - 1 || (i >> bit & 1)); ++bit) {
      if (!(i >> bit & 1)) continue;
      const It block = first + start;
      start -= ptrdiff_t(1) << bit;
      std::rotate(first + (start + passed_in[bit]), block, block + passed);
      passed += passed_in[bit];
    }
    passed_in[bit] = passed;
  }
  return first + passed;
}

}  // namespace std
