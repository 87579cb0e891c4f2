// The symbolic interpreter behind effects_of(). It walks every path of an iteration once, entering
// the helpers that it calls, and keeps what it can know of integers and addresses.
//
// It reads only the constructs that it lists. Any other is reported as untraced, so that a loop
// with one is never proven. A private variable is known only if nothing changes it after its
// initialiser, so the order of statements never matters.
//
// effects.cpp has statements, tracer_places.cpp names and memory, tracer_values.cpp expressions,
// tracer_calls.cpp calls, and tracer_views.cpp ndarrays.
#pragma once

#include <memory>

#include "frontend/loops/effects.h"

namespace jitrun::frontend {

struct Closure;

/// What is known of an expression. By default, nothing.
struct Value {
  Polynomial number{};
  Polynomial at_most{};  ///< An upper bound, where `number` is unknown.
  /// Where a glvalue is; what a pointer or an ndarray refers to; or what a struct is a copy of.
  AccessPath place{};
  std::shared_ptr<const Value> held{};  ///< The value at an `own` place.
  std::size_t depth = 0;                ///< How many calls deep an `own` place was made, at least.
  std::shared_ptr<const Closure> closure{};  ///< Of a lambda that the iteration made.
  /// `number` takes it that nothing wraps. This does not, and is right modulo the size of the type.
  std::optional<Polynomial> residue{};
  bool may_change = false;  ///< The `own` place is in a variable of whose value nothing is known.

  const Polynomial& exact() const { return residue ? *residue : number; }
  bool is_known() const {
    return number.known() || at_most.known() || place.kind != AccessPath::Kind::unknown;
  }
};

struct Closure {
  llvm::DenseMap<const clang::ValueDecl*, Value> captures;  ///< Null stands for `this`.
  bool in_loop_text = false;
};

class Tracer {
 public:
  /// `function` holds the code to trace.
  Tracer(const clang::FunctionDecl& function, Mutations& mutations, bool unit_stride)
      : function_(function),
        context_(function.getASTContext()),
        mutations_(mutations),
        unit_stride_(unit_stride) {}

  Effects trace(const CountedLoop& loop) &&;
  Effects trace(const clang::Stmt& code) &&;

 private:
  struct Frame {
    const clang::FunctionDecl* function;  // Null for a member's default initialiser.
    Value self;
    std::size_t outer_loops = 0;
    std::vector<Value> returned{};
  };

  // Statements.
  void execute(const clang::Stmt* code);
  void execute_declaration(const clang::Decl& declared, const clang::Stmt& statement);
  void execute_branch(const clang::IfStmt& branch);
  void execute_loop(const clang::Stmt& code);
  IndexRange enter_loop(const CountedLoop& loop, bool is_outermost);
  bool defer_test_of_step(const CountedLoop& loop);
  void declare(const clang::VarDecl& variable, Value value);
  void discard(const clang::Expr* expression);
  void object(const clang::Stmt& where, std::string what, bool is_atomic = false);
  /// An obstacle that may also read and write what the tracer does not see.
  void lose_track(const clang::Stmt& where, std::string what);
  void spend(int operations);

  // Places.
  static Value own(Value held = {}, std::size_t depth = 0);
  static Value somewhere_near(Value pointer);
  static Value member(Value whole, const clang::FieldDecl& field);
  static Value offset(Value pointer, const Polynomial& distance);
  static Value contents(const Value& location, clang::QualType type);
  Value name(const clang::DeclRefExpr& expression);
  Value global(const clang::VarDecl& variable, const clang::Expr& use, bool is_unqualified);
  Value self(const clang::CXXThisExpr& expression);
  Value captured(const clang::ValueDecl* variable, const clang::Expr& use);
  bool in_lambda() const;
  bool in_loop_text() const;
  void note_spelling(const Polynomial& symbol, const AccessPath& place, std::string_view suffix);
  Value load(const Value& location, const clang::Expr& expression);
  MemoryAccess* record(const AccessPath& place, MemoryAccess::Mode mode,
                       const clang::Expr& expression);
  MemoryAccess* record_write(const Value& target, MemoryAccess::Mode mode,
                             const clang::Expr& expression, bool is_step = false);

  // Expressions.
  Value evaluate(const clang::Expr* expression);
  Value evaluate_node(const clang::Expr& expression);
  Value evaluate_children(const clang::Expr& expression);
  Value read(const clang::Expr& location);
  Value evaluate_member(const clang::MemberExpr& part);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& unary);
  Value evaluate_binary(const clang::BinaryOperator& binary);
  Value evaluate_lambda(const clang::LambdaExpr& lambda);
  Value evaluate_block(const clang::StmtExpr& block);
  Polynomial unless_wrapping(const Polynomial& number, clang::QualType type) const;
  Value assign(const Assignment& assignment, const clang::Expr& expression, bool discarded);
  static Value either(const Value& a, const Value& b);
  static Polynomial opaque(std::string_view operation, llvm::ArrayRef<Polynomial> operands);

  // Calls.
  Value evaluate_call(const clang::CallExpr& expression);
  Value evaluate_construction(const clang::CXXConstructExpr& expression);
  Value read_window(const Call& call, const clang::CallExpr& expression);
  std::optional<Value> call_library(const Call& call, const clang::CallExpr& expression);
  Value enter(const clang::FunctionDecl& callee, Value self,
              llvm::ArrayRef<const clang::Expr*> arguments, const clang::Expr& site);

  // Views.
  Value index_ndarray(const Call& call, const clang::CallExpr& expression);
  Polynomial measure(const AccessPath& view, int rank, llvm::ArrayRef<Polynomial> axis);
  Value view_pointer(const clang::CXXConstructExpr& expression);
  Value view_packed(const Call& call);
  Value read_elements(const clang::Expr& array, const clang::Expr& site);
  Value call_opaque(const Call& call, const clang::CallExpr& expression);

  const clang::FunctionDecl& function_;
  const clang::ASTContext& context_;
  Mutations& mutations_;
  bool unit_stride_;
  Effects effects_;
  llvm::DenseMap<const clang::ValueDecl*, Value> locals_;     // Where each name leads.
  llvm::SmallPtrSet<const clang::Decl*, 4> declared_inside_;  // Static and extern variables.
  llvm::SmallPtrSet<const clang::Decl*, 4> recursive_;
  std::vector<IndexRange> loops_;
  std::vector<Frame> frames_;
  const clang::Stmt* statement_ = nullptr;
  const clang::Expr* site_ = nullptr;    // The user's call, while in a function of ours.
  const clang::Expr* unused_ = nullptr;  // The innermost expression whose value is dropped.
  bool in_one_iteration_ = false;
  bool is_proving_ = false;           // The loop is a plain one.
  std::size_t shallowest_write_ = 0;  // The least depth written to, since assign() reset it.
  int indices_ = 0;
  int steps_ = 0;
};

}  // namespace jitrun::frontend
