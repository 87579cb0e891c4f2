// The `for (...)` of a random loop, or of a nest of two.
#pragma once

#include "tests/random/indirection.h"

namespace jitrun::test {

/// With `n` iterations, no subscript reaches 2 * n + subscript_margin.
inline constexpr int subscript_margin = 100;

struct LoopHeader {
  std::string text;  ///< It declares `i`, and in a nest `j`.
  /// A number from 0 to 2 * n + 64. In a prange loop, each iteration has its own.
  std::string position;
  /// Each of these differs from one iteration to another.
  std::vector<std::string> subscripts;
  /// Iterations may share these.
  std::vector<std::string> colliding_subscripts;
  bool has_own_elements = true;  ///< If not, iterations share `subscripts` too.
  bool is_nest = false;          ///< Then `i` is at most n / columns, and `j` at most `columns`.
};

/// The loop always ends, even where the body is made to change its bound or its step.
LoopHeader random_header(Outline& outline, Indirection& indirection);

}  // namespace jitrun::test
