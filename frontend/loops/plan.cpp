#include "frontend/loops/plan.h"

#include "frontend/loops/commutativity.h"
#include "frontend/loops/neighborhood.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// A shorter inner loop is better unrolled within an iteration than added to the index space.
constexpr std::int64_t shortest_joined_loop = 16;
constexpr std::string_view serial_prefix = "serial: ";

const Stmt* sole_loop_in(const Stmt* body) {
  for (;;) {
    if (const auto* block = dyn_cast<CompoundStmt>(body); block != nullptr && block->size() == 1) {
      body = block->body_front();
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(body)) {
      body = attributed->getSubStmt();
    } else {
      return is_loop(*body) ? body : nullptr;
    }
  }
}

// What instantiations must agree on in order to share one rewriting.
std::string shape_of(const ParallelNest& nest) {
  std::set<std::string> reductions;
  for (const Reduction& r : nest.verdict.reductions)
    reductions.insert(r.root.name() + std::string(symbol(r.op)));
  return join(reductions);
}

std::string summarize(const ParallelNest& nest) {
  std::string text =
      nest.loops[0].is_prange() ? "parallel: prange" : "parallel: proven independent";
  for (const Reduction& r : nest.verdict.reductions) {
    text += fmt::format("; reduction of {} by {}", r.root.name(), symbol(r.op));
  }
  for (const OverlapCheck& check : nest.verdict.checks) {
    text += fmt::format("; in order if {} and {} overlap", check.a, check.b);
  }
  return text;
}

class Planner {
 public:
  Planner(const PointsTo& points_to, Target target, bool unit_stride)
      : points_to_(points_to),
        context_(points_to.functions()[0]->getASTContext()),
        target_(target),
        unit_stride_(unit_stride) {}

  LoopPlan run() && {
    check_pranges();
    // Where instantiations disagree, their loop is held to less, and that may uncover others.
    do {
      round_ = {};
      plan_function(points_to_.functions()[0]);
    } while (!reconcile());
    if (target_ == Target::cuda) warn_of_serial_access();

    LoopPlan plan{.parallel = {}, .report = {}, .warnings = std::move(warnings_)};
    plan.completion = infer_neighborhood(*points_to_.functions()[0], mutations_);
    if (!plan.completion) plan.completion = prove_commutative(*points_to_.functions()[0]);
    for (auto& [place, site] : round_.sites) {
      if (!site.parallel.empty()) plan.parallel.push_back(std::move(site.parallel));
    }
    for (const FunctionDecl* function : points_to_.functions()) {
      for_each_loop(*function, [&](const Stmt& loop) {
        note(loop, "serial: it runs within one iteration of an outer loop");
      });
    }
    for (auto& [place, text] : round_.notes)
      plan.report.push_back(locate(sources(), place, std::move(text), Severity::note));
    std::ranges::sort(plan.report, {},
                      [](const Diagnostic& d) { return std::tie(d.file, d.line, d.column); });
    return plan;
  }

 private:
  struct Site {
    std::vector<ParallelNest> parallel;
    std::optional<std::string> serial;  // Why, if any instantiation is.
  };
  struct Round {
    std::set<const FunctionDecl*> planned;
    std::map<SourceLocation, Site> sites;
    std::map<SourceLocation, std::string> notes;
    std::vector<const Stmt*> serial_loops;  // With no parallel loop inside.
    std::set<const FunctionDecl*> leads_to_parallel;
  };

  const SourceManager& sources() const { return context_.getSourceManager(); }
  Diagnostic at(const Doubt& doubt, Severity severity) const {
    return locate(sources(), doubt.where->getBeginLoc(), doubt.what, severity);
  }
  std::string with_line(const Doubt& doubt) const {
    return fmt::format("on line {}, {}", at(doubt, Severity::note).line, doubt.what);
  }
  void note(const Stmt& loop, const std::string& text) {
    round_.notes.try_emplace(loop.getBeginLoc(), text);
  }

  static void add_once(std::vector<Diagnostic>& list, Diagnostic message) {
    const auto same = [&](const Diagnostic& d) {
      return std::tie(d.file, d.line, d.column) ==
             std::tie(message.file, message.line, message.column);
    };
    if (llvm::none_of(list, same)) list.push_back(std::move(message));
  }

  static void for_each_loop(const FunctionDecl& function,
                            llvm::function_ref<void(const Stmt&)> visit) {
    if (is_ours(function)) return;
    walk(function.getBody(), [&](const Stmt& code) {
      if (is_loop(code)) visit(code);
      return !isa<LambdaExpr>(code);
    });
  }

  const Effects& effects(const CountedLoop& loop) {
    const auto known = effects_.find(loop.loop);
    if (known != effects_.end()) return known->second;
    return effects_.emplace(loop.loop, effects_of(loop, mutations_, unit_stride_)).first->second;
  }

  // The rules hold for every prange, spread or not, so that a source means one thing everywhere.
  void check_pranges() {
    std::vector<Diagnostic> errors;
    for (const FunctionDecl* function : points_to_.functions()) {
      for_each_loop(*function, [&](const Stmt& code) {
        if (!is_prange_loop(code)) return;
        const auto loop = std::get<CountedLoop>(recognize(code, mutations_));
        const Verdict verdict = judge(loop, effects(loop), points_to_);
        for (const Doubt& obstacle : verdict.obstacles)
          add_once(errors, at(obstacle, Severity::error));
        for (const Doubt& warning : verdict.warnings)
          add_once(warnings_, at(warning, Severity::warning));
      });
    }
    if (!errors.empty()) throw Rejection(std::move(errors));
  }

  // These return whether they led to any parallel loop.
  bool plan_function(const FunctionDecl* function) {
    function = function != nullptr ? function->getDefinition() : nullptr;
    if (function == nullptr) return false;
    if (round_.planned.insert(function).second && plan_code(function->getBody(), *function)) {
      round_.leads_to_parallel.insert(function);
    }
    return round_.leads_to_parallel.contains(function);
  }

  bool plan_code(const Stmt* code, const FunctionDecl& function) {
    if (code == nullptr || isa<LambdaExpr>(code)) return false;
    const bool is_candidate = is_loop(*code) && !is_ours(function);
    if (is_candidate && plan_loop(*code, function)) return true;
    const std::size_t earlier = round_.serial_loops.size();
    bool found = false;
    for (const Stmt* child : code->children()) found |= plan_code(child, function);
    if (const auto* name = dyn_cast<DeclRefExpr>(code))
      found |= plan_function(dyn_cast<FunctionDecl>(name->getDecl()));
    if (const auto* member = dyn_cast<CXXMemberCallExpr>(code))
      found |= plan_function(member->getMethodDecl());
    if (const auto* made = dyn_cast<CXXConstructExpr>(code))
      found |= plan_function(made->getConstructor());
    if (is_candidate && !found) {
      round_.serial_loops.resize(earlier);  // One warning serves a whole nest.
      round_.serial_loops.push_back(code);
    }
    return found;
  }

  bool plan_loop(const Stmt& code, const FunctionDecl& function) {
    Site& site = round_.sites[code.getBeginLoc()];
    auto outcome = try_parallel(code, function);
    if (auto* reason = std::get_if<std::string>(&outcome)) {
      note(code, std::string(serial_prefix) + *reason);
      site.serial = std::move(*reason);
      return false;
    }
    auto& nest = std::get<ParallelNest>(outcome);
    note(code, summarize(nest));
    for (const CountedLoop& inner : llvm::drop_begin(nest.loops)) {
      note(*inner.loop, fmt::format("parallel: one index space with the loop on line {}",
                                    locate(sources(), code.getBeginLoc()).line));
    }
    site.parallel.push_back(std::move(nest));
    return true;
  }

  // One loop on its own.
  std::variant<ParallelNest, std::string> try_alone(const Stmt& code,
                                                    const FunctionDecl& function) {
    if (!is_prange_loop(code)) {
      if (target_ == Target::cpu) return "target \"cpu\" runs a plain loop in order";
      if (function.isConstexprSpecified()) return "its function is constexpr";
      if (const auto veto = vetoes_.find(code.getBeginLoc()); veto != vetoes_.end())
        return veto->second;
    }
    auto recognized = recognize(code, mutations_);
    if (auto* reason = std::get_if<std::string>(&recognized)) return std::move(*reason);
    const auto& loop = std::get<CountedLoop>(recognized);
    Verdict verdict = judge(loop, effects(loop), points_to_);
    if (!verdict.obstacles.empty()) return with_line(verdict.obstacles[0]);
    return ParallelNest{{loop}, std::move(verdict), {}, effects(loop).cost};
  }

  bool can_join(const ParallelNest& nest, const CountedLoop& inner) {
    const auto limit = depths_.find(nest.loops[0].loop->getBeginLoc());
    const IndexRange& range = effects(inner).range;
    const auto trips = (range.highest - range.lowest + 1).constant();
    const auto* ranged = dyn_cast<CXXForRangeStmt>(inner.loop);
    const auto uses_index = [&](const CountedLoop& outer) {
      return llvm::any_of(std::array{inner.range, inner.first, inner.bound, inner.step},
                          [&](const Expr* part) { return mentions(part, outer.index); });
    };
    return (limit == depths_.end() || nest.loops.size() < limit->second) &&
           (inner.is_prange() || trips.value_or(shortest_joined_loop) >= shortest_joined_loop) &&
           (ranged == nullptr || ranged->getInit() == nullptr) && effects(inner).header_is_pure &&
           llvm::none_of(nest.loops, uses_index);
  }

  std::variant<ParallelNest, std::string> try_parallel(const Stmt& code,
                                                       const FunctionDecl& function) {
    auto outcome = try_alone(code, function);
    auto* nest = std::get_if<ParallelNest>(&outcome);
    if (nest == nullptr) return outcome;
    while (const Stmt* next = sole_loop_in(nest->loops.back().body)) {
      auto inner = try_alone(*next, function);
      auto* joined = std::get_if<ParallelNest>(&inner);
      if (joined == nullptr || !can_join(*nest, joined->loops[0])) break;
      nest->loops.push_back(joined->loops[0]);
      nest->cost = joined->cost;
      nest->verdict.checks.merge(joined->verdict.checks);
    }
    const Effects& whole = effects(nest->loops[0]);
    const bool for_gpu = target_ == Target::cuda;
    if (!for_gpu) nest->verdict.by_row.clear();  // Only transfers care, and it slows a compile.
    nest->captures =
        find_captures(nest->loops, function, whole, nest->verdict, points_to_, mutations_, for_gpu);
    const auto fault = for_gpu ? find_unshareable(nest->captures, whole, points_to_) : std::nullopt;
    if (!fault) return outcome;
    if (is_prange_loop(code)) throw Rejection(at(*fault, Severity::error));
    return with_line(*fault);
  }

  // Returns whether every site's instantiations agree already.
  bool reconcile() {
    bool agreed = true;
    for (const auto& [place, site] : round_.sites) {
      for (const ParallelNest& nest : site.parallel) {
        const ParallelNest& first = site.parallel[0];
        if (site.serial || shape_of(nest) != shape_of(first)) {
          const std::string reason =
              site.serial.value_or("its instantiations reduce different variables");
          if (nest.loops[0].is_prange())
            throw Rejection(
                locate(sources(), place, "this prange loop cannot be spread: " + reason));
          vetoes_.emplace(place, reason);
          agreed = false;
        } else if (nest.loops.size() != first.loops.size()) {
          depths_[place] = std::min(nest.loops.size(), first.loops.size());
          agreed = false;
        }
      }
    }
    return agreed;
  }

  void warn_of_serial_access() {
    for (const Stmt* loop : round_.serial_loops) {
      const auto touches_array = [&](const Access& access) {
        return access.place.kind == Place::Kind::memory &&
               llvm::any_of(objects_of(access.place, points_to_),
                            [](const Object& o) { return o.kind == Object::Kind::argument; });
      };
      if (llvm::none_of(effects_of(*loop, context_, mutations_).accesses, touches_array)) continue;
      add_once(warnings_,
               at({loop, fmt::format("this serial loop runs on the host and touches array "
                                     "elements on the GPU, which is slow. It is serial because {}",
                                     round_.sites[loop->getBeginLoc()].serial.value_or(""))},
                  Severity::warning));
    }
  }

  const PointsTo& points_to_;
  const ASTContext& context_;
  Target target_;
  bool unit_stride_;
  Mutations mutations_;
  std::map<const Stmt*, Effects> effects_;
  std::map<SourceLocation, std::string> vetoes_;
  std::map<SourceLocation, std::size_t> depths_;
  std::vector<Diagnostic> warnings_;
  Round round_;
};

}  // namespace

LoopPlan plan_loops(const PointsTo& points_to, Target target, bool unit_stride) {
  return Planner(points_to, target, unit_stride).run();
}

std::vector<Diagnostic> explain_no_parallel_loop(const LoopPlan& plan, const Diagnostic& anchor,
                                                 Target target, Severity severity) {
  std::vector<Diagnostic> messages = plan.report;
  if (messages.empty()) messages.push_back(anchor);
  Diagnostic& lead = messages[0];
  lead.severity = severity;
  lead.message = fmt::format(
      "the function has no parallel loop, so on target \"{1}\" {0}. {2}",
      target == Target::cuda ? "nothing would run on the GPU" : "it uses one thread", name(target),
      plan.report.empty() ? "It has no loop at all"
                          : fmt::format("This loop is serial because {}. If its iterations are "
                                        "independent, say so with prange",
                                        lead.message.substr(serial_prefix.size())));
  return messages;
}

}  // namespace jitrun::frontend
