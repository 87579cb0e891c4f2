#include "frontend/loops/restructure/restructure.h"

#include "frontend/loops/restructure/transformations.h"
#include "frontend/source/edits.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class Restructurer {
 public:
  Restructurer(const LoopPlan& plan, LoopFacts& facts, const Settings& settings,
               std::string_view main, bool may_expand)
      : facts_(facts),
        settings_(settings),
        main_(main),
        may_expand_(may_expand),
        largest_copy_(plan.largest_copy) {
    for (const auto& instances : plan.parallel) {
      for (const ParallelNest& nest : instances) parallel_.insert(nest.loops[0].loop);
    }
  }

  std::optional<Restructured> run() && {
    for (const FunctionDecl* function : facts_.points_to.functions()) {
      if (is_library(*function)) {
        add_callees(function->getBody(), on_device_);
      } else {
        find_nests(*function);
      }
    }
    Restructured result;
    Edits edits(main_);
    for (const auto& [place, instances] : nests_) {
      // A template's instantiations have one text.
      const std::optional<Transformed>& first = instances[0].transformed;
      const auto agrees = [&](const Instance& instance) {
        return instance.transformed == first && runs_only_on_host(*instance.function);
      };
      if (!first || !llvm::all_of(instances, agrees)) continue;
      for (const auto& [begin, end, text] : first->edits) edits.replace(begin, end, text);
      if (!first->header.empty()) result.headers.insert(first->header);
      result.notes.push_back(
          locate(facts_.context.getSourceManager(), place, first->note, Severity::note));
      result.needs_flat_text |= instances[0].needs_flat_text;
    }
    if (result.notes.empty()) return std::nullopt;
    result.text = edits.apply();
    return result;
  }

 private:
  struct Instance {
    const FunctionDecl* function;
    std::optional<Transformed> transformed{};
    bool needs_flat_text = false;
  };

  // Code on a GPU cannot make a temporary array, and a thread there gains nothing.
  bool runs_only_on_host(const FunctionDecl& function) const {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    return !on_device_.contains(&function) && !function.isConstexprSpecified() &&
           (method == nullptr || (!method->isVirtual() && !isa<CXXDestructorDecl>(method)));
  }

  // The loops within one that is parallel, or transformed, are noted as staying as they are.
  void find_nests(const FunctionDecl& function) {
    std::set<const Stmt*> settled;
    walk(function.getBody(), [&](const Stmt& code) {
      if (const auto* attributed = dyn_cast<AttributedStmt>(&code))
        settled.insert(attributed->getSubStmt());  // A pragma must keep its loop.
      if (!is_loop(code)) return !isa<LambdaExpr>(code);
      Instance& instance = nests_[code.getBeginLoc()].emplace_back(&function);
      if (!settled.contains(&code)) transform(code, instance);
      if (instance.transformed || parallel_.contains(&code)) {
        walk(&code, [&](const Stmt& part) { return settled.insert(&part), true; });
        add_callees(&code, on_device_);
      }
      return true;
    });
  }

  void transform(const Stmt& code, Instance& instance) {
    if (!has_part(body_of(code), is_loop)) return;
    const auto recognized = recognize(code, facts_.mutations);
    const auto* loop = std::get_if<CountedLoop>(&recognized);
    if (loop == nullptr || !is_transparent(*loop, facts_)) return;
    MainText main(facts_.context, main_);
    if (may_expand_) instance.transformed = expand_scratch(*loop, facts_, settings_, main);
    // A CPU is best at going along the rows, as such loops are written.
    if (!instance.transformed && !parallel_.contains(&code) && traits(settings_.target).has_warps)
      instance.transformed = interchange(*loop, facts_, settings_, main);
    if (instance.transformed && !can_move_to_device(*loop)) instance.transformed.reset();
    instance.needs_flat_text = main.has_failed();
    if (instance.transformed && main.has_failed()) instance.transformed->edits.clear();
  }

  // All of the loop, its header too, will then run there.
  bool can_move_to_device(CountedLoop loop) const {
    Effects effects = facts_.effects(loop);
    const Verdict verdict = judge(loop, effects, facts_.points_to);
    for (const AccessPath& place : effects.header_reads) effects.accesses.push_back({place});
    loop.body = loop.loop;
    const std::vector<Capture> captures = find_captures(
        loop, loop.function(), effects, verdict, facts_.points_to, facts_.mutations, largest_copy_);
    return !find_tie_to_function(*loop.body, captures, effects, verdict, facts_.points_to,
                                 facts_.mutations) &&
           !find_unshareable(*loop.body, captures, effects, facts_.points_to);
  }

  LoopFacts& facts_;
  const Settings& settings_;
  std::string_view main_;
  bool may_expand_;
  int largest_copy_;
  std::set<const Stmt*> parallel_;
  Functions on_device_;
  std::map<SourceLocation, std::vector<Instance>> nests_;
};

}  // namespace

std::optional<Restructured> restructure_loops(const LoopPlan& plan, LoopFacts& facts,
                                              const Settings& settings, std::string_view main,
                                              bool is_first_round) {
  if (settings.check_division) return std::nullopt;  // The analysis does not know that it may fail.
  return Restructurer(plan, facts, settings, main, is_first_round).run();
}

}  // namespace jitrun::frontend
