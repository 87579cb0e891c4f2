// What the analyses have found out about a program's loops, kept so that each is traced once.
#pragma once

#include "frontend/loops/verdict.h"

namespace jitrun::frontend {

class LoopFacts {
 public:
  /// `unit_stride` says whether every array's last axis is contiguous.
  LoopFacts(const PointsTo& points_to, bool unit_stride)
      : points_to(points_to),
        context(points_to.functions()[0]->getASTContext()),
        unit_stride(unit_stride) {}

  /// Of one iteration.
  const Effects& effects(const CountedLoop& loop) {
    const auto [known, is_new] = of_iterations_.try_emplace(loop.loop);
    if (is_new) known->second = effects_of(loop, mutations, unit_stride);
    return known->second;
  }
  /// Of any statement of `function`, as a whole.
  const Effects& effects(const clang::Stmt& code, const clang::FunctionDecl& function) {
    const auto [known, is_new] = of_statements_.try_emplace(&code);
    if (is_new) known->second = effects_of(code, function, mutations);
    return known->second;
  }

  bool may_alias(const AccessPath& a, const AccessPath& b) const {
    return frontend::may_alias(objects_of(a, points_to), objects_of(b, points_to));
  }

  const PointsTo& points_to;
  const clang::ASTContext& context;
  const bool unit_stride;
  Mutations mutations;

 private:
  std::map<const clang::Stmt*, Effects> of_iterations_, of_statements_;
};

}  // namespace jitrun::frontend
