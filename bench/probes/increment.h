// The loop that most probes time.
#pragma once

#include <algorithm>
#include <ranges>

#include "bench/probes/harness.h"

namespace bench {

/// A plain loop, so that the independence proof is part of what is measured.
inline constexpr std::string_view increment_source = R"(
  template <class T>
  void increment(ndarray<T> a) {
    for (int64_t i = 0; i < a.size(); ++i) a[i] += 1;
  })";

/// Checks an array that started as zeros.
template <std::ranges::range Values>
void require_incremented(const Values& values, double times) {
  require(std::ranges::all_of(values, [&](double value) { return value == times; }),
          "every element is incremented once by each call");
}

}  // namespace bench
