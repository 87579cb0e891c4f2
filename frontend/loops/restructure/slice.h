// What it takes to run some of an iteration's statements in another loop, without the rest.
#pragma once

#include "frontend/loops/facts.h"
#include "frontend/loops/main_text.h"

namespace jitrun::frontend {

using Statements = llvm::SmallVector<const clang::Stmt*>;
using Names = std::set<std::string>;

/// Those of a block, or else the one that it is. A loop with a pragma counts as no loop.
Statements parts_of(const clang::Stmt& body);

/// Every identifier in the text, so also those in types, which a walk would miss.
Names names_in(llvm::ArrayRef<const clang::Stmt*> code, MainText& main);
Names names_in_header(const CountedLoop& loop, MainText& main);

/// The loop, if its header has no effects, and gives the same indices wherever it is put within
/// the loop that has the effects `around`.
std::optional<CountedLoop> as_movable_loop(const clang::Stmt& code, const Effects& around,
                                           LoopFacts& facts);

/// Whether all that the loop does is in its accesses, which may thus be reordered where they do not
/// conflict.
bool is_transparent(const CountedLoop& loop, LoopFacts& facts);

/// Whether a loop with these effects would be parallel, whatever its arguments.
bool is_independent(const CountedLoop& loop, const Effects& effects, const LoopFacts& facts);

/// The accesses that these statements make, among those of a loop around them, in order.
std::vector<const MemoryAccess*> accesses_by(llvm::ArrayRef<const clang::Stmt*> code,
                                             const Effects& around);

/// The start of a block that runs if the loop would. It declares `axis`, the loop's Axis, and
/// the loop's index too, which hides any outer variable of that name.
std::string if_it_runs(const CountedLoop& loop, std::string_view axis, MainText& main);
/// How many iterations precede the one at hand, in a loop with a step of 1.
std::string position_in(const CountedLoop& loop, std::string_view axis);

/// The statements of a block, and which of them can be run again to the same effect: definitions of
/// constants, and guards such as `if (w[i] == 0) continue;`.
class Block {
 public:
  /// Nothing if it declares anything but plain local variables.
  static std::optional<Block> of(const CountedLoop& loop, LoopFacts& facts, MainText& main);

  const Statements& statements() const { return statements_; }
  bool is_repeatable(const clang::Stmt* statement) const { return repeatable_.contains(statement); }
  bool declares_any(const Names& names) const;

  struct Slice {
    Statements repeated;
    /// The variables that the repeated statements cannot supply.
    std::vector<const clang::VarDecl*> computed;
  };
  /// What code that uses the `needed` names takes from the statements before `end`. Adds the names
  /// that those use in turn. Nothing if one that is not repeated may end the iteration.
  std::optional<Slice> slice(const clang::Stmt* end, Names& needed) const;

 private:
  Statements statements_;
  std::set<const clang::Stmt*> repeatable_;
  std::map<const clang::Stmt*, Names> names_;
};

}  // namespace jitrun::frontend
