#include "frontend/loops/neighborhood.h"

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// The least (sign -1) or the greatest (sign 1) value of an offset as its loops run.
std::optional<std::int64_t> bound(Polynomial offset, ArrayRef<IndexRange> loops, int sign) {
  for (const IndexRange& loop : llvm::reverse(loops)) {
    if (!offset.mentions(loop.symbol)) continue;
    const auto slope = offset.coefficient(loop.symbol).constant();
    const auto length = (loop.highest - loop.lowest).constant();
    const auto stride = loop.stride.constant();
    // The range must end at a value that the index takes: too wide a border is a wrong one.
    const bool meets_bounds = stride == 1 || (length && stride > 0 && *length % *stride == 0);
    if (!slope || !meets_bounds) return std::nullopt;
    offset = offset.with(loop.symbol, *slope * sign > 0 ? loop.highest : loop.lowest);
  }
  return offset.constant();
}

[[noreturn]] void refuse(const ASTContext& context, const Stmt& where, std::string message) {
  throw Rejection(locate(context.getSourceManager(), where.getBeginLoc(), std::move(message)));
}

void check_given(const CallExpr& call, const Effects& effects, const ASTContext& context) {
  for (const WindowRead& read : effects.window_reads) {
    for (const auto& [axis, offset] : llvm::enumerate(read.offsets)) {
      const auto given = [&](unsigned k) {
        return call.getArg(1 + (2 * axis) + k)->EvaluateKnownConstInt(context).getExtValue();
      };
      const auto value = offset.constant();
      if (!value || (given(0) <= *value && *value <= given(1))) continue;
      refuse(context, *read.expression,
             fmt::format("'{}' reads outside the neighborhood, which is [{}, {}] on axis {}",
                         source_text(context, *read.expression), given(0), given(1), axis));
    }
  }
}

}  // namespace

std::optional<Completion> infer_neighborhood(const FunctionDecl& entry, Mutations& mutations) {
  const CallExpr* call = find_question(entry, "interior");
  if (call == nullptr) return std::nullopt;
  const ASTContext& context = entry.getASTContext();
  const Effects effects = effects_of(*entry.getBody(), entry, mutations);
  if (call->getNumArgs() > 1) {
    check_given(*call, effects, context);
    return std::nullopt;
  }

  const auto rank = static_cast<std::size_t>(rank_of(call->getArg(0)->getType()));
  const auto give_up = [&](const Stmt& where, const std::string& reason) {
    refuse(context, where,
           fmt::format("the stencil's neighborhood cannot be inferred, because {}. Give it as an "
                       "option, such as neighborhood=[{}]",
                       reason, join(std::vector<std::string>(rank, "[-2, 2]"))));
  };
  if (effects.untraced) give_up(*effects.untraced->where, effects.untraced->what);
  std::vector<std::int64_t> bounds(2 * rank);
  for (const WindowRead& read : effects.window_reads) {
    for (const auto& [axis, offset] : llvm::enumerate(read.offsets)) {
      const auto low = bound(offset, read.inner_loops, -1);
      const auto high = bound(offset, read.inner_loops, 1);
      if (!low || !high) {
        give_up(*read.expression, fmt::format("the offsets of '{}' have no constant bounds",
                                              source_text(context, *read.expression)));
      }
      bounds[2 * axis] = std::min(bounds[2 * axis], low.value_or(0));
      bounds[(2 * axis) + 1] = std::max(bounds[(2 * axis) + 1], high.value_or(0));
    }
  }
  return Completion{call, std::move(bounds)};
}

}  // namespace jitrun::frontend
