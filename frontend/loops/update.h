// Recognises the updates that reductions are made of: x += e, x = x * e, x = max(x, e), and
// x.update(e, i).
#pragma once

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

enum class Operator : std::uint8_t {
  add,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  nan_minimum,  ///< jitrun::minimum, which keeps a NaN.
  nan_maximum,
  best,  ///< The update() of a jitrun::argmin or argmax.
};

/// Its class in the prelude.
std::string_view class_name(Operator op);
/// "+", "max".
std::string_view symbol(Operator op);
/// The family of a call of our min or max, in any spelling.
std::optional<Operator> extremum(const clang::FunctionDecl* callee);

/// Any assignment, increment or decrement of a number or a pointer, or an argmin's update.
struct Assignment {
  const clang::Expr* target = nullptr;
  /// What else it evaluates. For a reduction, that excludes the target's old value.
  llvm::SmallVector<const clang::Expr*, 2> operands;
  bool reads_target = false;
  std::optional<Operator> reduction;
  /// False if a step narrows the value, so that the order of steps could matter.
  bool exact = true;
  /// Whether it updates an integer with a floating-point value, which is why it is no reduction.
  bool truncates = false;
};

std::optional<Assignment> as_assignment(const clang::Expr& expression,
                                        const clang::ASTContext& context);

}  // namespace jitrun::frontend
