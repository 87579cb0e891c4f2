// Which memory each variable's pointers and views may reach, anywhere in the program.
//
// This is Andersen's analysis, blind to order, to fields and to calling context. Its coarse answers
// are enough: where two arrays might be the same, the loop compares them when it starts.
//
// It never guesses. An address that is given to a construct which it does not understand, or that
// is turned into bytes, *escapes*: the object there may hold any pointer from then on. A pointer
// that comes out of such a construct is *foreign*, and may point anywhere.
//
// points_to.cpp has the solver, statements and calls, and points_to_values.cpp other expressions.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <map>
#include <set>

#include "frontend/clang/ast.h"

namespace jitrun::frontend {

struct Object {
  enum class Kind : std::uint8_t {
    argument,  ///< An array that the host passed, or those that one call in the kernel makes.
    local,     ///< A variable or temporary of some function, or what one call of malloc returns.
    global,    ///< A global or a string literal.
    function,
    foreign,  ///< Whatever a pointer of unknown origin reaches. It may be any of the others.
    cell,     ///< Bookkeeping: a function's result, or a class's `this`.
  };
  Kind kind;
  const void* id = nullptr;
  const clang::ValueDecl* variable = nullptr;
  const clang::Type* type = nullptr;  ///< Of a temporary, or of what the host passed by reference.

  friend auto operator<=>(const Object&, const Object&) = default;
};

using Objects = std::set<Object>;

bool intersect(const Objects& a, const Objects& b);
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
  /// What any chain of pointers reaches that starts in `objects`, in a global or in what escaped.
  Objects reachable_from(const Objects& objects) const;
  /// Whether the program casts away the constness of any of them.
  bool is_cast_to_writable(const Objects& objects) const {
    return intersect(objects, cast_to_writable_);
  }
  /// Whether code that is given a `type` within `objects` may find its way to what lies around
  /// that.
  bool may_reach_around(const Objects& objects, clang::QualType type) const;
  /// What a use of a reference member may refer to. Nothing for any other expression.
  Objects referents(const clang::Expr& member) const;
  /// What the arguments of a call of one of our own functions, or of the host's, point to.
  Objects operands(const clang::CallExpr& call) const;

  /// The functions with bodies that may run, the entry first.
  llvm::ArrayRef<const clang::FunctionDecl*> functions() const { return functions_.getArrayRef(); }
  /// The functions that a virtual call of `method` may run.
  llvm::SmallVector<const clang::FunctionDecl*> overriders(const clang::FunctionDecl& method) const;
  llvm::ArrayRef<const clang::VarDecl*> globals() const { return globals_.getArrayRef(); }
  bool has_foreign_pointers() const { return has_foreign_; }
  /// A variable of which each thread has its own value, if the program names any.
  const clang::VarDecl* any_thread_local() const;

 private:
  using Arguments = llvm::ArrayRef<Objects>;

  static Object object_for(const clang::ValueDecl& variable);
  static Objects foreign() { return {{Object::Kind::foreign}}; }

  // The solver.
  void receive_arguments(const clang::FunctionDecl& entry, const std::vector<bool>& overlapping);
  void add_static_initializers(const clang::DeclContext& scope);
  void add_global(const clang::VarDecl& variable);
  void store(const Objects& places, const Objects& values);
  void escape(const Objects& objects) { store(foreign(), objects); }
  void propagate_escapes();
  void note_step(const clang::Expr& pointer, const Objects& objects);
  void note_recast(const Objects& objects) { recast_.insert(objects.begin(), objects.end()); }

  // Statements.
  void run(const clang::Stmt* code);
  void discard(const clang::Expr& expression);
  void initialize(const clang::VarDecl& variable);
  void construct(const Objects& places, clang::QualType type, const Objects& value);

  // Calls.
  void reach(const clang::FunctionDecl* function);
  Objects call(const clang::FunctionDecl& callee, const Objects& self, Arguments arguments);
  Objects call_unknown(const Objects& self, Arguments arguments);
  void expose_to_any_caller(const clang::FunctionDecl& function);
  Objects evaluate_call(const clang::CallExpr& expression);
  Objects evaluate_library_call(const clang::CallExpr& expression, Arguments arguments);
  Objects evaluate_construction(const clang::CXXConstructExpr& expression);

  /// For a glvalue, where it may be; otherwise, what its pointers may reach.
  Objects evaluate(const clang::Expr* expression);
  Objects evaluate_node(const clang::Expr& expression);
  Objects evaluate_children(const clang::Expr& expression);
  Objects evaluate_name(const clang::ValueDecl& name);
  Objects evaluate_member(const clang::MemberExpr& member);
  Objects evaluate_cast(const clang::CastExpr& cast);
  Objects evaluate_lambda(const clang::LambdaExpr& lambda);
  Objects evaluate_new(const clang::CXXNewExpr& expression);
  Objects temporary(const clang::Expr& expression, const clang::Expr* value);

  std::map<Object, Objects> contents_;  // The foreign object's contents are all that has escaped.
  Objects cast_to_writable_;
  Objects recast_;  // Seen as a derived class, as another type, or as bytes.
  std::map<const clang::Type*, Objects> stepped_;  // Where pointers to each type are moved.
  std::map<const clang::Expr*, Objects> referents_;
  std::map<const clang::CallExpr*, Objects> operands_;
  llvm::SetVector<const clang::FunctionDecl*> functions_;
  llvm::SetVector<const clang::FunctionDecl*> address_taken_;
  llvm::SetVector<const clang::FunctionDecl*> virtuals_;  // Of the classes that have objects.
  llvm::SetVector<const clang::VarDecl*> globals_;
  const clang::FunctionDecl* current_ = nullptr;
  bool changed_ = false;
  bool has_foreign_ = false;
  bool calls_unknown_code_ = false;
};

}  // namespace jitrun::frontend
