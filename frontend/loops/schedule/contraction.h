// Recognises the nests that reuse their operands as a matrix product does, whatever they compute:
//
//   for each (batch, row, column):          the parallel loops; each of the three may be several
//     BEFORE                                float sum = 0;
//     for each depth: STEP                  sum += a(i, k) * b(k, j);
//     AFTER                                 c(i, j) = sum;
//
// All that STEP reads from memory must lie in *operands*: subexpressions that are the same in every
// column, as a(i, k) is, or in every row. What it updates is the *state*.
//
// The loop over columns may also lie inside that over depth, with BEFORE and AFTER in loops of
// their own, and its bounds may move with the row.
#pragma once

#include "frontend/loops/schedule/traffic.h"

namespace jitrun::frontend {

/// Equal expressions, which one variable can stand for.
using Occurrences = std::vector<const clang::Expr*>;

struct Contraction {
  enum class Role : std::uint8_t { batch, row, column, depth };
  struct Axis {
    CountedLoop loop;
    Role role = Role::batch;
    /// Other loops that run over the same columns, one after another.
    std::vector<CountedLoop> twins{};
  };
  struct Side {
    std::vector<Occurrences> operands;
    bool is_contiguous_in_depth = false;
  };
  /// How far the first column and the last move for each row.
  struct Slopes {
    std::int64_t first, last;
  };

  std::vector<Axis> axes;  ///< Outermost first, but with all the parallel ones before any depth.
  std::optional<Slopes> slopes;
  /// Declarations of constants, in order. They can be repeated wherever they are needed.
  std::vector<const clang::DeclStmt*> definitions;
  std::vector<const clang::Stmt*> before, step, after;
  std::vector<const clang::VarDecl*> variables;  ///< The state that BEFORE declares.
  std::vector<Occurrences> cells;                ///< The state that is in arrays, as c(i, j) is.
  Side rows, columns;
  int step_cost = 0;              ///< About the operations in STEP, without those in its operands.
  std::set<OverlapCheck> checks;  ///< Operands can be read ahead only if none of these holds.
};

/// Otherwise why not. That is empty if the nest has not even the loops of one.
std::variant<Contraction, std::string> as_contraction(const ParallelNest& nest, LoopFacts& facts);

}  // namespace jitrun::frontend
