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
  best,      ///< The update() of a jitrun::argmin or argmax.
  in_order,  ///< Whatever the steps make of it, in a loop that keeps their order.
};

/// Its class in the prelude.
std::string_view class_name(Operator op);
/// "+", "max".
std::string_view symbol(Operator op);
/// The family of a call of our min or max, in any spelling.
std::optional<Operator> extremum(const clang::FunctionDecl* callee);
/// That of atomicAdd and its kin, for those whose calls may be applied in any order.
std::optional<Operator> atomic_operator(const clang::FunctionDecl* callee);

/// What an update would be as a step of a reduction.
struct Fold {
  /// What a change in the order of steps can do, besides rounding.
  enum class Order : std::uint8_t {
    free,
    narrows,  ///< Each step narrows its result, which matters if that does not fit.
    /// `std::min(e, m)` of floating values: a NaN `e` replaces `m`, and the next `e` replaces that.
    restarts_at_nan,
    /// `m = fminf(m, e)` of a double: the first step cuts down the starting value as well.
    cuts_start,
  };

  std::optional<Operator> op{};  ///< Nothing if it is no such step.
  Order order = Order::free;
  bool keeps_nan_start = false;  ///< As `std::min(m, e)` does, unlike `fmin`.
  /// Whether it updates an integer with a floating-point value, which is why it is no such step.
  bool truncates = false;

  friend bool operator==(const Fold&, const Fold&) = default;
};

/// Any assignment, increment or decrement of a number or a pointer, or an argmin's update.
struct Assignment {
  const clang::Expr* target = nullptr;
  /// The `x` on the right of `x = x + e`, if that is a step of a reduction.
  const clang::Expr* old_value = nullptr;
  llvm::SmallVector<const clang::Expr*, 2> operands;  ///< What else it evaluates.
  bool reads_target = false;
  bool is_compound = false;  ///< As `+=` and `++` are.
  Fold fold{};
};

std::optional<Assignment> as_assignment(const clang::Expr& expression,
                                        const clang::ASTContext& context);

}  // namespace jitrun::frontend
