// Recognises the search for a least or greatest value, written with a comparison:
//
//   if (e > best) { best = e; place = j; }          best = e > best ? e : best;
#pragma once

#include "frontend/loops/facts.h"

namespace jitrun::frontend {

struct Selection {
  const clang::Expr* test;
  const clang::VarDecl* key;                      ///< `best`.
  std::vector<const clang::VarDecl*> companions;  ///< `place`.
  bool greatest;
  bool last_wins;  ///< Of equal values.

  bool assigns(const clang::ValueDecl* variable) const {
    return variable == key || llvm::is_contained(companions, variable);
  }
};

/// Those whose variables are declared outside the loop, and named nowhere else in it.
std::vector<Selection> find_selections(const CountedLoop& loop, LoopFacts& facts);

}  // namespace jitrun::frontend
