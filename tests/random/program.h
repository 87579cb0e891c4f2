// A random program, with what it takes to call it.
#pragma once

#include <jitrun/function.hpp>

#include "tests/random/code.h"

namespace jitrun::test {

struct Operand {
  enum class Form : std::uint8_t { scalar, pointer, ndarray, matrix };
  enum class Contents : std::uint8_t { random, zeros, permutation, count, columns };

  std::string name;
  Type type;
  Form form = Form::scalar;
  Contents contents = Contents::random;
  bool is_written = false;
  int width = 1;   ///< Elements for each iteration or thread: a matrix's columns.
  int length = 0;  ///< If not 0, the elements however many iterations there are.
  int stride = 1;  ///< Of an ndarray, in elements.
};

struct Program {
  std::uint64_t seed = 0;
  bool is_kernel = false;
  std::vector<Operand> operands;
  Code helpers, body;
  /// One for each run. A loop has a row for each block, and a column for each of its threads.
  std::vector<LaunchConfig> shapes;

  /// Those that the body names, which are the function's parameters.
  std::vector<Operand> used_operands() const;
  std::string source() const;
};

/// A function with one parallel loop.
Program random_loop(std::uint64_t seed);
/// A `__global__` kernel, with barriers and warp operations.
Program random_kernel(std::uint64_t seed);

}  // namespace jitrun::test
