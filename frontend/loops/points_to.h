// Which memory each variable's pointers and views may reach, anywhere in the program.
//
// This is Andersen's analysis, blind to order, to fields and to calling context. Its coarse answers
// are enough: where two arrays might be the same, the loop compares them when it starts.
#pragma once

#include <map>
#include <set>

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

struct Object {
  enum class Kind : std::uint8_t {
    argument,  ///< An array that the host passed.
    local,     ///< A variable or temporary of some function.
    global,    ///< A global, a string literal or a function.
    foreign,   ///< Whatever a pointer of unknown origin reaches. It may be any of the others.
    cell,      ///< Bookkeeping: a function's result, or a class's `this`.
  };
  Kind kind;
  const void* id = nullptr;
  const clang::ValueDecl* variable = nullptr;

  friend auto operator<=>(const Object&, const Object&) = default;
};

using Objects = std::set<Object>;

bool may_alias(const Objects& a, const Objects& b);

class PointsTo {
 public:
  /// The arguments that `overlapping` marks count as one object.
  PointsTo(const clang::FunctionDecl& entry, const std::vector<bool>& overlapping);

  /// Where a variable lives or, for a reference, its referent.
  Objects storage(const clang::ValueDecl& variable) const;
  /// Where `*this` may live in that class's member functions.
  Objects storage(const clang::CXXRecordDecl& record) const;
  /// What the pointers held in `objects` reach.
  Objects targets(const Objects& objects) const;

  /// The functions with bodies that the entry may lead to, the entry first.
  const std::vector<const clang::FunctionDecl*>& functions() const { return functions_; }
  bool has_foreign_pointers() const { return has_foreign_; }

 private:
  void reach(const clang::FunctionDecl* function);
  void run(const clang::Stmt* code);
  void initialize(const clang::VarDecl& variable);
  void store(const Objects& places, const Objects& values);
  Objects foreign();

  /// For a glvalue, where it may be; otherwise, what its pointers may reach.
  Objects evaluate(const clang::Expr* expression);
  Objects evaluate_node(const clang::Expr& expression);
  Objects evaluate_name(const clang::ValueDecl& name);
  Objects evaluate_call(const clang::CallExpr& expression);
  Objects evaluate_construction(const clang::CXXConstructExpr& expression);
  void pass(const clang::FunctionDecl& callee, llvm::ArrayRef<const clang::Expr*> arguments);

  std::map<Object, Objects> contents_;
  std::vector<const clang::FunctionDecl*> functions_;
  std::set<const clang::Decl*> seen_;
  std::vector<const clang::VarDecl*> globals_;
  const clang::FunctionDecl* current_ = nullptr;
  bool changed_ = false;
  bool has_foreign_ = false;
};

}  // namespace jitrun::frontend
