// A random program, with what it takes to call it.
#pragma once

#include <jitrun/function.hpp>

#include "tests/random/code.h"

namespace jitrun::test {

/// The sizes of one run of a nest of loops.
struct Sizes {
  std::int64_t rows = 1, columns = 1, depth = 1, batches = 1;

  static Sizes of(const LaunchConfig& shape) {
    return {shape.grid.x, shape.block.x, shape.block.y, shape.grid.y};
  }
  LaunchConfig shape() const { return {{rows, batches}, {columns, depth}}; }
};

/// A length: one of the sizes, or none, plus a constant.
struct Extent {
  std::int64_t Sizes::* size = nullptr;
  int plus = 0;

  std::int64_t in(const Sizes& sizes) const { return (size != nullptr ? sizes.*size : 0) + plus; }
  Extent operator+(int more) const { return {size, plus + more}; }
};

struct Operand {
  enum class Form : std::uint8_t { scalar, pointer, ndarray, matrix, cube };
  enum class Contents : std::uint8_t {
    random,
    zeros,
    permutation,
    count,
    columns,
    bounded,  ///< Random whole numbers from `low` to `high`.
    extent,   ///< A scalar, whose value is its one extent.
  };

  std::string name;
  Type type;
  Form form = Form::scalar;
  Contents contents = Contents::random;
  bool is_written = false;
  int width = 1;   ///< Elements for each iteration or thread: a matrix's columns.
  int length = 0;  ///< If not 0, the elements however many iterations there are.
  int stride = 1;  ///< Of an ndarray, in elements.
  /// Further elements. A matrix with a margin has the run's rows and columns, and this many more.
  int margin = 0;
  /// If not empty, an earlier and longer array, in whose memory this one lies at `offset` elements.
  std::string within;
  int offset = 0;
  /// If not empty, these give the shape. A pointer or an ndarray has their product for its length.
  std::vector<Extent> extents;
  bool is_column_major = false;  ///< Of a matrix with extents.
  int low = 0, high = 0;

  std::string parameter_type() const;
};

struct Program {
  std::uint64_t seed = 0;
  Target target = Target::cpu;
  bool is_kernel = false;
  bool has_only_plain_loops = false;
  /// Whether jitrun may fuse and reorder arithmetic, since none of it rounds. That can still change
  /// the sign of a zero, which is then not compared.
  bool is_exact = false;
  std::vector<Operand> operands;
  Code helpers{"$*"}, body;
  /// The text around the body #B. #P stands for the parameters, and #A for their names.
  std::string frame = "[[jit]] void run(#P) #B";
  /// The definition of a kernel's `extern __shared__` array, which only g++ needs.
  std::string dynamic_shared;
  /// One for each run. A loop has a row for each block, and a column for each of its threads.
  std::vector<LaunchConfig> shapes;

  /// Those that the body names, which are the function's parameters.
  std::vector<Operand> used_operands() const;
  std::string source() const;
};

/// A function with one parallel loop, which has a large body.
Program random_loop(std::uint64_t seed, Target target);
/// A function with plain loops, whose iterations may or may not be independent.
Program random_plain_loop(std::uint64_t seed, Target target);
/// A function with a prange loop that uses the objects around it.
Program random_capturing_loop(std::uint64_t seed, Target target);
/// A `__global__` kernel, with barriers and warp operations.
Program random_kernel(std::uint64_t seed, Target target);
/// A function with nested loops, which one of the schedules for those may or may not fit.
Program random_nest(std::uint64_t seed, Target target);
/// A function with a nest that may or may not be split, or have its loops exchanged.
Program random_split(std::uint64_t seed, Target target);

}  // namespace jitrun::test
