// The symbolic interpreter behind effects_of(). It walks every path of an iteration once, entering
// the helpers that it calls, and keeps what it can know of integers and addresses.
//
// A private variable is known only if nothing changes it after its initialiser, so the order of
// statements never matters. effects.cpp has statements and places, tracer_values.cpp expressions,
// and tracer_calls.cpp calls.
#pragma once

#include <memory>

#include "frontend/loops/effects.h"

namespace jitrun::frontend {

/// What is known of an expression. By default, nothing.
struct Value {
  Polynomial number{};
  Polynomial at_most{};  ///< An upper bound, where `number` is unknown.
  /// Where a glvalue is; what a pointer or an ndarray refers to; or what a struct is a copy of.
  Place place{};
  std::shared_ptr<const Value> held{};  ///< The value at an `own` place.
};

class Tracer {
 public:
  Tracer(const clang::ASTContext& context, Mutations& mutations, bool unit_stride)
      : context_(context), mutations_(mutations), unit_stride_(unit_stride) {}

  Effects trace(const CountedLoop& loop) &&;
  Effects trace(const clang::Stmt& code) &&;

 private:
  struct Frame {
    const clang::FunctionDecl* function;
    Value self;
    std::vector<Value> returned{};
  };

  // Statements.
  void execute(const clang::Stmt* code);
  void execute_loop(const clang::Stmt& code);
  IndexRange enter_loop(const CountedLoop& loop);
  void declare(const clang::VarDecl& variable, Value value);
  void discard(const clang::Expr* expression);

  // Places.
  static Value own(Value held = {});
  static Value somewhere_near(Value pointer);
  Value name(const clang::DeclRefExpr& expression);
  Value captured(const clang::ValueDecl& variable);
  static Value member(Value whole, const clang::FieldDecl& field);
  static Value offset(Value pointer, const Polynomial& distance);
  static Value contents(const Value& location, clang::QualType type);
  Value load(const Value& location, const clang::Expr& expression);
  Access* record(const Place& place, Access::Mode mode, const clang::Expr& expression);
  void doubt(const clang::Stmt& where, std::string what);
  /// A doubt about code that may also write what the tracer does not see.
  void lose_track(const clang::Stmt& where, std::string what);
  Access* record_write(const Value& target, Access::Mode mode, const clang::Expr& expression);
  void spend(int operations);

  // Expressions.
  Value evaluate(const clang::Expr* expression);
  Value evaluate_node(const clang::Expr& expression);
  Value read(const clang::Expr& location);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& unary);
  Value evaluate_binary(const clang::BinaryOperator& binary);
  Value evaluate_lambda(const clang::LambdaExpr& lambda);
  Polynomial unless_wrapping(const Polynomial& number, clang::QualType type) const;
  Value assign(const Assignment& assignment, const clang::Expr& expression, bool discarded);
  static Value either(const Value& a, const Value& b);
  static Polynomial opaque(std::string_view operation, llvm::ArrayRef<Polynomial> operands);

  // Calls.
  Value evaluate_call(const clang::CallExpr& expression);
  Value evaluate_construction(const clang::CXXConstructExpr& expression);
  Value index_ndarray(const Call& call, const clang::CallExpr& expression);
  Value read_window(const Call& call, const clang::CallExpr& expression);
  std::optional<Value> call_library(const Call& call, const clang::CallExpr& expression);
  Value enter(const clang::FunctionDecl& callee, Value self,
              llvm::ArrayRef<const clang::Expr*> arguments, const clang::Expr& site);

  const clang::ASTContext& context_;
  Mutations& mutations_;
  bool unit_stride_;
  Effects effects_;
  llvm::DenseMap<const clang::ValueDecl*, Value> locals_;  // Where each name leads.
  llvm::SmallPtrSet<const clang::Decl*, 4> born_inside_;   // Closure types and static variables.
  llvm::SmallPtrSet<const clang::Decl*, 4> recursive_;
  llvm::DenseMap<const clang::DeclContext*, const clang::FunctionDecl*>
      makers_;  // Of closure types.
  std::vector<IndexRange> loops_;
  std::vector<Frame> frames_;
  const clang::Expr* site_ = nullptr;  // The user's call, while in a function of ours.
  int indices_ = 0;
  int steps_ = 0;
};

}  // namespace jitrun::frontend
