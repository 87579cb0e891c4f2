// On a CPU, neighbouring outer iterations share a vector. That is slow where each goes along a row
// of its own. LLVM can put such an inner loop on lanes instead, once its reductions may be
// reordered.
#include "frontend/loops/schedule/spreading.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class LanePlanner {
 public:
  explicit LanePlanner(const SpreadingTask& task) : task_(task), traffic_(task.traffic) {}

  Spreading run() && {
    visit(task_.nest.body(), plan_.edits);
    std::erase_if(plan_.helper_edits, [](const auto& helper) { return helper.second.empty(); });
    if (trips_.empty()) return std::move(plan_);
    // Whatever is not on the inner loops' lanes would then be scalar.
    if (llvm::any_of(traffic_.inner_loops(), [&](auto& loop) { return stays_scalar(loop); })) {
      for (auto& [loop, reason] : plan_.reasons)
        reason = reason.value_or("the lanes are of more use to the outer loop");
      return {.reasons = std::move(plan_.reasons)};
    }
    plan_.inner_loops = InnerLoopsText{trips_}.spell();
    return std::move(plan_);
  }

 private:
  void visit(const Stmt& code, std::vector<Replacement>& edits) {
    walk(&code, [&](const Stmt& part) {
      if (const FunctionDecl* helper = task_.helper_called_by(part)) {
        if (const auto [known, is_new] = plan_.helper_edits.try_emplace(helper); is_new)
          visit(*helper->getBody(), known->second);
      }
      if (!is_loop(part)) return !isa<LambdaExpr>(part);
      const auto& reason = plan_.reasons[&part] = try_spreading(part, edits);
      return reason.has_value();
    });
  }

  // Returns why not. That is empty where there is nothing to gain.
  std::optional<std::string> try_spreading(const Stmt& code, std::vector<Replacement>& edits) {
    const std::vector<const TracedLoop*> traces = traffic_.effects().traces_of(code);
    if (!llvm::any_of(traces, [&](auto* trace) { return gains(trace->range()); })) return "";
    auto outcome = as_inner_loop(code, task_.facts, task_.settings);
    if (auto* reason = std::get_if<std::string>(&outcome)) return std::move(*reason);
    const auto& inner = std::get<InnerLoop>(outcome);
    const auto is_array = [](const Reduction& r) { return r.root.type()->isArrayType(); };
    if (llvm::none_of(inner.reductions, is_floating) || llvm::any_of(inner.reductions, is_array) ||
        !inner.selections.empty() || !inner.checks.empty()) {
      return "";
    }
    llvm::append_range(edits, spread(inner, {}, task_.main));
    // The iterations that fill no vector are scalar too, and with costly math they weigh more.
    const bool has_math = traffic_.effects().loops_around_math >= task_.nest.loops.size();
    for (const TracedLoop* trace : traces)
      trips_.insert(traffic_.estimate_trips(*trace) + (has_math ? " / 4" : ""));
    return std::nullopt;
  }

  bool is_innermost(const IndexRange& loop) const {
    return !is_short(loop) && llvm::none_of(traffic_.inner_loops(), [&](const TracedLoop& other) {
      return other.range() != loop && llvm::is_contained(other.ranges, loop) &&
             !is_short(other.range());
    });
  }

  bool gains(const IndexRange& loop) const {
    return is_innermost(loop) &&
           traffic_.scattered(loop, loop) < traffic_.scattered(loop, traffic_.neighbours());
  }

  bool stays_scalar(const TracedLoop& trace) const {
    if (!is_innermost(trace.range())) return false;
    Settings anywhere = task_.settings;  // LLVM also vectorises the plain loops of `cpu`.
    anywhere.target = Target::parallel;
    const auto outcome = as_inner_loop(*trace.loop, task_.facts, anywhere);
    const auto* inner = std::get_if<InnerLoop>(&outcome);
    return inner == nullptr || !inner->selections.empty();
  }

  const SpreadingTask& task_;
  const Traffic& traffic_;
  Spreading plan_;
  std::set<std::string> trips_;
};

}  // namespace

Spreading plan_lanes(const SpreadingTask& task) { return LanePlanner(task).run(); }

}  // namespace jitrun::frontend
