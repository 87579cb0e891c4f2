// Matrices for the tests of schedules. They hold small whole numbers, so that no order of adding
// rounds.
#pragma once

#include <random>

#include "tests/support/support.h"

namespace jitrun::test {

template <class T = float>
struct Matrix {
  Matrix(std::int64_t rows, std::int64_t columns, T value = 0)
      : rows(rows), columns(columns), values(rows * columns, value) {}

  static Matrix random(std::int64_t rows, std::int64_t columns, int spread = 4) {
    Matrix matrix(rows, columns);
    std::minstd_rand dice((rows * 31) + columns);
    for (T& value : matrix.values)
      value = static_cast<T>(static_cast<int>(dice() % ((2 * spread) + 1)) - spread);
    return matrix;
  }

  T& operator()(std::int64_t i, std::int64_t j) { return values[(i * columns) + j]; }
  View view() { return {values.data(), {rows, columns}}; }
  /// The same memory, with the axes exchanged.
  View transposed() {
    constexpr std::int64_t size = sizeof(T);
    return {values.data(), {columns, rows}, {size, columns * size}};
  }

  std::int64_t rows, columns;
  std::vector<T> values;
};

struct Size {
  std::int64_t rows, columns, depth = 0;
};

}  // namespace jitrun::test
