// Decides which of a function's loops run in parallel.
#pragma once

#include "frontend/loops/captures.h"
#include "frontend/loops/completion.h"
#include "frontend/loops/facts.h"
#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

/// Directly nested loops that run as one index space, in one instantiation of their function.
struct ParallelNest {
  std::vector<CountedLoop> loops;  ///< Outermost first.
  Verdict verdict;
  std::vector<Capture> captures;
  int cost = 0;

  const clang::Stmt& body() const { return *loops.back().body; }
  const clang::FunctionDecl& function() const { return loops[0].function(); }
};

struct LoopPlan {
  /// A loop in a template has one text, and so one rewriting, for all its instantiations.
  std::vector<std::vector<ParallelNest>> parallel;
  /// What became of each loop that the entry reaches, in source order.
  std::vector<std::pair<clang::SourceLocation, Diagnostic>> report;
  std::vector<Diagnostic> warnings;
  std::optional<Completion> completion{};
  bool has_serial_prange = false;  ///< One is left as it is written, and `warnings` says why.
  bool has_algorithm = false;      ///< It calls one of the library's, outside any parallel loop.
  int largest_copy = 0;            ///< The bytes of the largest variable that a loop may copy.

  bool is_serial() const { return parallel.empty() && !has_algorithm; }
};

/// Throws Rejection for a prange that breaks the rules.
LoopPlan plan_loops(LoopFacts& facts, Target target, const Machine& machine);

/// The complaint, with `severity`, of a target that needs parallel loops and finds none.
std::vector<Diagnostic> explain_no_parallel_loop(const LoopPlan& plan, const Diagnostic& anchor,
                                                 Target target, Severity severity);

}  // namespace jitrun::frontend
