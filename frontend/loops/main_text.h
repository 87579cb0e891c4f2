// Finds the text of the AST's nodes in the main file, which is the only one that is rewritten.
#pragma once

#include "frontend/loops/verdict.h"

namespace jitrun::frontend {

/// How generated code names the prelude's namespace.
inline constexpr std::string_view ours = "jitrun::detail::";

/// Some text that is to take the place of a range of the main file, which may be empty.
struct Replacement {
  std::size_t begin, end;
  std::string text;

  friend bool operator==(const Replacement&, const Replacement&) = default;
};

class MainText {
 public:
  using Range = std::pair<std::size_t, std::size_t>;

  MainText(const clang::ASTContext& context, std::string_view main)
      : context_(context), main_(main) {}

  /// Whether anything asked for was in a macro or a header. The answers then mean nothing.
  bool has_failed() const { return has_failed_; }

  std::size_t offset(clang::SourceLocation place);
  Range range(clang::SourceRange tokens);
  std::string_view text(clang::SourceRange tokens);
  std::string_view text(const clang::Stmt& code) { return text(code.getSourceRange()); }
  std::string_view text(Range range) const;
  /// Just past a statement, and past the semicolon that Clang leaves out of its range.
  std::size_t end_of(const clang::Stmt& statement);
  Range extent(const clang::Stmt& statement) {
    return {offset(statement.getBeginLoc()), end_of(statement)};
  }
  /// From `for` to its closing parenthesis.
  Range header(const CountedLoop& loop);
  /// What precedes the first semicolon of the header, and that semicolon.
  std::string initializer(const CountedLoop& loop);

  /// A range's text with those of `replacements` that lie in it.
  std::string edited(Range range, llvm::ArrayRef<Replacement> replacements) const;
  /// The same tokens with no comment or line break, so that adding them moves no line.
  std::string on_one_line(const std::string& code);

  /// What gives the text after it the line and the column that this offset has.
  std::string resume(std::size_t offset) const;
  /// Text to put anywhere, which keeps its lines and columns.
  std::string copy(Range range) const { return resume(range.first).append(text(range)); }
  std::string copy(llvm::ArrayRef<const clang::Stmt*> statements);

  /// A call of the prelude's axis(). `step` is the loop's constant step, or 0. A plain loop's
  /// `start` is a variable with its index's first value; a prange's is the type to count in.
  std::string axis(const CountedLoop& loop, std::int64_t step, std::string_view start);
  /// Declares the index as the user did, from `value`.
  std::string index_from(const CountedLoop& loop, std::string_view value);

 private:
  const clang::ASTContext& context_;
  std::string_view main_;
  bool has_failed_ = false;
};

/// "int" or "long": what can count a prange's iterations without overflow.
std::string counting_type(const CountedLoop& loop);
/// Of a type that is_machine_number(), or a reference to one.
std::string spell_type(clang::QualType number);

/// A test of whether the two arrays do overlap.
std::string spell(const OverlapCheck& check);

/// The prelude's Part: the `members` of `variable`, or all of it, as `op` reduces them.
std::string spell_part(Operator op, std::string variable,
                       llvm::ArrayRef<const clang::FieldDecl*> members);

/// Each `decltype(name)` in some code, which a walk over its statements would miss.
llvm::SmallVector<std::pair<clang::SourceRange, const clang::ValueDecl*>> find_decltypes(
    const clang::Stmt& code);

}  // namespace jitrun::frontend
