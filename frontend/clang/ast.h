// Small questions about Clang's AST that several analyses ask.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <set>

#include "frontend/clang/messages.h"

namespace jitrun::frontend {

/// Whether one of our headers, a system header or the compiler itself declares it.
bool is_library(const clang::Decl& declaration);
/// Whether it is the library's, and we know what it does. Of the system's headers, that holds for
/// a few names that ours have too. The rest is analysed as the user's code is.
bool is_ours(const clang::Decl& declaration);
/// Whether it is a function of ours with one of the space-separated `names`.
bool is_our_function(const clang::FunctionDecl* function, std::string_view names);
/// Whether `type`, less any reference, is a class of ours with one of those names.
bool is_our_class(clang::QualType type, std::string_view names);

inline bool is_ndarray(clang::QualType type) { return is_our_class(type, "ndarray owning_array"); }
/// Whether it is a jitrun::array, which is an ndarray too.
inline bool is_owning_array(clang::QualType type) { return is_our_class(type, "owning_array"); }
bool holds_owning_array(clang::QualType type);
/// Whether destroying it runs no code but that of the arrays in it.
bool only_frees_arrays(clang::QualType type);
/// Whether it is one of the library's algorithms that the analyses know only by its signature. See
/// <jitrun/array.h>.
bool is_opaque(const clang::FunctionDecl* function);
/// Of a type that is_ndarray().
int rank_of(clang::QualType ndarray);
clang::QualType element_of(clang::QualType ndarray);
/// A built-in number, a std::complex or a __half.
bool is_number(clang::QualType type);
/// A built-in number of at most 64 bits that is not volatile.
bool is_machine_number(clang::QualType type);
/// Whether a value of this type holds any address.
bool holds_pointer(clang::QualType type);
/// Whether it is const through and through: with no `mutable` member.
bool is_immutable(clang::QualType type, const clang::ASTContext& context);
/// Whether threads may see different values in the variable.
bool is_per_thread(const clang::VarDecl& variable);
/// The run-time array bounds in the type that a variable or an alias is declared with.
llvm::SmallVector<const clang::Expr*, 2> variable_bounds(const clang::Decl& declared);
/// Whether it is the type of a lambda.
bool is_closure(clang::QualType type);
/// Calls `visit` on the class of an object of this type, and on those of its bases and members.
void for_each_subobject(clang::QualType type,
                        llvm::function_ref<void(const clang::CXXRecordDecl&)> visit);

/// Without parentheses, implicit conversions, temporaries and copies.
const clang::Expr* bare(const clang::Expr* expression);
/// What a default argument, a default initialiser or an opaque value stands for, which is not
/// among its children and may be null. Nothing for any other expression.
std::optional<const clang::Expr*> stood_for(const clang::Expr& expression);
/// What a braced list gives the elements that it does not list, or null. It is no child either.
const clang::Expr* array_filler(const clang::Expr& expression);
/// The last statement of `({ ... })` if that is its value, else null.
const clang::Expr* result_of(const clang::StmtExpr& block);
/// Whether it is a literal, or a question such as `sizeof` that runs no code.
bool is_inert(const clang::Expr& expression);
/// Whether all that it does is to evaluate its children and make a value of them, as a braced list
/// does. A kind of expression that is not known to us is not one.
bool only_combines_operands(const clang::Expr& expression);
/// Whether it makes a pointer or a reference through which something const can be written.
bool casts_away_const(const clang::CastExpr& cast);
/// Whether it is `member`, `this->member` or `(*this).member`.
bool is_member_of_this(const clang::MemberExpr& member);
/// The variable that `expression` names, or null.
const clang::ValueDecl* named_variable(const clang::Expr* expression);
/// Whether the code, or anything in it, passes the test.
bool has_part(const clang::Stmt* code, llvm::function_ref<bool(const clang::Stmt&)> test);
bool mentions(const clang::Stmt* code, const clang::ValueDecl* variable);
/// Whether the two are written alike, and name the same things.
bool is_same_code(const clang::Stmt& a, const clang::Stmt& b, const clang::ASTContext& context);
/// Those of a block but for empty ones, or else the one that it is. Loops come without their
/// pragmas.
llvm::SmallVector<const clang::Stmt*> statements_of(const clang::Stmt& body);

/// A call with its object, if it has one, apart from its other arguments.
struct Call {
  explicit Call(const clang::CallExpr& call);

  const clang::FunctionDecl* callee;  ///< Null if indirect. The definition, where there is one.
  const clang::Expr* object = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;
  bool is_virtual = false;

  bool is_trivial_assignment() const;
};

/// Calls `visit` on `code` and on everything in it, parents first, while it returns true.
void walk(const clang::Stmt* code, llvm::function_ref<bool(const clang::Stmt&)> visit);

/// A function's body and, for a constructor, its initialisers.
llvm::SmallVector<const clang::Stmt*, 1> code_of(const clang::FunctionDecl& function);

using Functions = std::set<const clang::FunctionDecl*>;
/// Adds every function that the code may run.
void add_callees(const clang::Stmt* code, Functions& found);

/// As the user wrote it, on one line.
std::string source_text(const clang::ASTContext& context, const clang::Stmt& code);

}  // namespace jitrun::frontend
