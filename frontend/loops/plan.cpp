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

// Whether it calls a function of the standard library's that takes a range as `first, last` or so.
bool is_algorithm_call(const Stmt& code) {
  const auto* call = dyn_cast<CallExpr>(&code);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || !is_library(*callee) ||
      !callee->isTemplateInstantiation() || callee->getNumParams() < 2 ||
      is_our_function(callee,
                      "min max minmax clamp swap exchange distance advance next prev make_pair "
                      "make_tuple tie")) {
    return false;
  }
  return holds_pointer(callee->getParamDecl(0)->getType().getNonReferenceType());
}

// Whether it calls one of the library's algorithms, which are parallel by themselves.
bool is_parallel_call(const Stmt& code) {
  const auto* call = dyn_cast<CallExpr>(&code);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr &&
         is_our_function(
             callee,
             "assign zeros copy inclusive_scan exclusive_scan sort sort_by_key argsort select") &&
         callee->getQualifiedNameAsString() == "jitrun::" + callee->getNameAsString();
}

// What instantiations must agree on in order to share one rewriting.
std::string shape_of(const ParallelNest& nest) {
  std::set<std::string> reductions;
  for (const Reduction& r : nest.verdict.reductions)
    reductions.insert(r.root.name() + std::string(symbol(r.op)));
  return fmt::format("{} {}", nest.loops[0].direction * !nest.loops[0].is_prange(),
                     join(reductions));
}

std::string summarize(const ParallelNest& nest) {
  if (nest.verdict.in_order) return std::string(serial_prefix) + nest.verdict.in_order->what;
  std::string text =
      nest.loops[0].is_prange() ? "parallel: prange" : "parallel: proven independent";
  for (const Reduction& r : nest.verdict.reductions) {
    text += fmt::format("; reduction of {} by {}", r.root.name(), symbol(r.op));
  }
  for (const std::string& test : nest.verdict.wrong_steps) text += "; in order if " + test;
  for (const OverlapCheck& check : nest.verdict.checks) {
    text += fmt::format("; in order if {} and {} overlap", check.a, check.b);
  }
  return text;
}

class Planner {
 public:
  Planner(LoopFacts& facts, Target target, int largest_copy)
      : facts_(facts),
        points_to_(facts.points_to),
        mutations_(facts.mutations),
        target_(target),
        largest_copy_(largest_copy) {}

  LoopPlan run() && {
    check_pranges();
    // Where instantiations disagree, their loop is held to less, and that may uncover others.
    do {
      round_ = {};
      plan_function(points_to_.functions()[0]);
      plan_other_instantiations();
    } while (!reconcile());
    for (const auto& [place, site] : round_.sites) {
      for (const ParallelNest& nest : site.parallel) {
        if (nest.verdict.in_order) warn_of_order(*nest.verdict.in_order);
      }
    }
    if (traits(target_).is_device) warn_of_serial_access();

    LoopPlan plan{.parallel = {}, .report = {}, .warnings = std::move(warnings_)};
    plan.has_serial_prange = has_serial_prange_;
    plan.largest_copy = largest_copy_;
    plan.has_algorithm = round_.has_algorithm;
    plan.completion = infer_neighborhood(*points_to_.functions()[0], mutations_);
    if (!plan.completion) plan.completion = prove_commutative(*points_to_.functions()[0]);
    for (auto& [place, site] : round_.sites) {
      if (!site.parallel.empty()) plan.parallel.push_back(std::move(site.parallel));
    }
    for (const FunctionDecl* function : points_to_.functions()) {
      for_each_loop(*function, [&](const Stmt& loop) {
        note(loop, "inner: it runs within one iteration of a parallel loop");
      });
    }
    for (auto& [place, text] : round_.notes)
      plan.report.emplace_back(place, locate(sources(), place, std::move(text), Severity::note));
    std::ranges::sort(plan.report, {},
                      [](auto& note) { return std::pair(position(note.second), note.first); });
    return plan;
  }

 private:
  struct Site {
    std::vector<ParallelNest> parallel;
    std::optional<std::string> serial;  // Why, if any instantiation is.
    std::set<const Stmt*> planned;
  };
  struct Round {
    std::set<const FunctionDecl*> planned;
    std::map<SourceLocation, Site> sites;
    std::map<SourceLocation, std::string> notes;
    // Loops with no parallel loop inside, and calls of the standard library's algorithms.
    std::vector<std::pair<const Stmt*, const FunctionDecl*>> serial_code;
    std::set<const FunctionDecl*> leads_to_parallel;
    bool has_algorithm = false;
  };

  const SourceManager& sources() const { return facts_.context.getSourceManager(); }
  Diagnostic at(const Remark& remark, Severity severity) const {
    return locate(sources(), remark.where->getBeginLoc(), remark.what, severity);
  }
  std::string with_line(const Remark& remark) const {
    return fmt::format("on line {}, {}", at(remark, Severity::note).line, remark.what);
  }
  void note(const Stmt& loop, const std::string& text) {
    round_.notes.try_emplace(loop.getBeginLoc(), text);
  }

  static void add_once(std::vector<Diagnostic>& list, Diagnostic message) {
    const auto same = [&](const Diagnostic& d) { return position(d) == position(message); };
    if (llvm::none_of(list, same)) list.push_back(std::move(message));
  }

  static void for_each_loop(const FunctionDecl& function,
                            llvm::function_ref<void(const Stmt&)> visit) {
    if (is_library(function)) return;
    walk(function.getBody(), [&](const Stmt& code) {
      if (is_loop(code)) visit(code);
      return !isa<LambdaExpr>(code);
    });
  }

  const Effects& effects(const CountedLoop& loop) { return facts_.effects(loop); }

  // The rules hold for every prange, spread or not, so that a source means one thing everywhere.
  void check_pranges() {
    std::vector<Diagnostic> errors;
    for (const FunctionDecl* function : points_to_.functions()) {
      for_each_loop(*function, [&](const Stmt& code) {
        if (!is_prange_loop(code)) return;
        const auto loop = std::get<CountedLoop>(recognize(code, mutations_));
        const Verdict verdict = judge(loop, effects(loop), points_to_);
        for (const Remark& obstacle : verdict.obstacles)
          add_once(errors, at(obstacle, Severity::error));
        for (const Remark& warning : verdict.warnings)
          add_once(warnings_, at(warning, Severity::warning));
      });
    }
    if (!errors.empty()) throw Rejection(std::move(errors));
  }

  // These return whether they led to any parallel loop.
  bool plan_function(const FunctionDecl* function) {
    function = function != nullptr ? function->getDefinition() : nullptr;
    if (function == nullptr || is_opaque(function)) return false;
    if (round_.planned.insert(function).second) {
      bool found = false;
      for (const Stmt* code : code_of(*function)) found |= plan_code(code, *function);
      if (found) round_.leads_to_parallel.insert(function);
    }
    return round_.leads_to_parallel.contains(function);
  }

  bool plan_code(const Stmt* code, const FunctionDecl& function) {
    if (code == nullptr || isa<LambdaExpr>(code)) return false;
    const bool is_candidate = is_loop(*code) && !is_library(function);
    if (is_candidate && plan_loop(*code, function)) return true;
    const std::size_t earlier = round_.serial_code.size();
    bool found = false;
    for (const Stmt* child : code->children()) found |= plan_code(child, function);
    if (const auto* expression = dyn_cast<Expr>(code);
        isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(code))
      found |= plan_code(stood_for(*expression).value_or(nullptr), function);
    if (is_parallel_call(*code)) return plan_algorithm(*cast<CallExpr>(code));
    for (const FunctionDecl* callee : functions_run_by(*code)) found |= plan_function(callee);
    if ((is_candidate && !found) || (is_algorithm_call(*code) && !is_library(function))) {
      if (is_candidate) round_.serial_code.resize(earlier);  // One warning serves a whole nest.
      round_.serial_code.emplace_back(code, &function);
    }
    return found;
  }

  bool plan_algorithm(const CallExpr& call) {
    if (traits(target_).is_device) {
      if (const auto fault = find_unshareable(call, points_to_))
        throw Rejection(at(*fault, Severity::error));
    }
    return round_.has_algorithm = true;
  }

  // Not counting what its children run.
  SmallVector<const FunctionDecl*> functions_run_by(const Stmt& code) const {
    if (const auto* name = dyn_cast<DeclRefExpr>(&code))
      return {dyn_cast<FunctionDecl>(name->getDecl())};
    if (const auto* made = dyn_cast<CXXConstructExpr>(&code))
      return {made->getConstructor(), made->getConstructor()->getParent()->getDestructor()};
    const auto* expression = dyn_cast<CallExpr>(&code);
    if (expression == nullptr) return {};
    const Call call(*expression);
    return call.is_virtual ? points_to_.overriders(*call.callee) : SmallVector{call.callee};
  }

  // A template's loop has one text. If that is rewritten, it is so for the instantiations that only
  // other loops call, too.
  void plan_other_instantiations() {
    for (const FunctionDecl* function : points_to_.functions()) {
      for_each_loop(*function, [&](const Stmt& loop) {
        const auto site = round_.sites.find(loop.getBeginLoc());
        if (site != round_.sites.end() && !site->second.parallel.empty() &&
            !site->second.planned.contains(&loop)) {
          plan_loop(loop, *function, /*is_nested=*/true);
        }
      });
    }
  }

  bool plan_loop(const Stmt& code, const FunctionDecl& function, bool is_nested = false) {
    Site& site = round_.sites[code.getBeginLoc()];
    site.planned.insert(&code);
    auto outcome = try_parallel(code, function, is_nested);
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
      if (!traits(target_).spreads_plain_loops)
        return fmt::format("target \"{}\" runs a plain loop in order", name(target_));
      if (function.isConstexprSpecified()) return "its function is constexpr";
    }
    if (const auto veto = vetoes_.find(code.getBeginLoc()); veto != vetoes_.end())
      return veto->second;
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
           llvm::none_of(nest.loops, uses_index) &&
           std::ranges::includes(nest.verdict.wrong_steps, effects(inner).wrong_steps) &&
           (nest.loops[0].is_prange() || !may_change_header(effects(inner)));
  }

  // A joined loop's header is evaluated once, not in each iteration of the loops around it.
  bool may_change_header(const Effects& inner) const {
    return llvm::any_of(inner.header_reads, [&](const AccessPath& read) {
      return read.kind != AccessPath::Kind::variable &&
             llvm::any_of(inner.accesses, [&](const MemoryAccess& access) {
               return access.writes() && facts_.may_alias(read, access.place);
             });
    });
  }

  std::variant<ParallelNest, std::string> try_parallel(const Stmt& code,
                                                       const FunctionDecl& function,
                                                       bool is_nested) {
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
    const bool for_gpu = traits(target_).is_device;
    if (!for_gpu) nest->verdict.by_row.clear();  // Only transfers care, and it slows a compile.
    nest->captures = find_captures(nest->loops, function, whole, nest->verdict, points_to_,
                                   mutations_, largest_copy_);
    for (const Capture& capture : nest->captures) {
      if (capture.address_matters) nest->verdict.distinct.erase(capture.variable);
    }
    if (const auto tie = find_tie_to_function(*nest->loops.back().body, nest->captures, whole,
                                              nest->verdict, points_to_, mutations_)) {
      if (is_prange_loop(code)) leave_in_order(*tie);
      return with_line(*tie);
    }
    // A loop that starts on the GPU has nothing of the host's, but it shares the lambda's captures.
    const bool crosses =
        for_gpu &&
        (!is_nested || llvm::any_of(nest->captures, std::mem_fn(&Capture::by_reference)));
    const auto fault =
        crosses ? find_unshareable(*nest->loops.back().body, nest->captures, whole, points_to_)
                : std::nullopt;
    if (!fault) return outcome;
    if (is_prange_loop(code)) throw Rejection(at(*fault, Severity::error));
    return with_line(*fault);
  }

  void leave_in_order(const Remark& reason) {
    if (traits(target_).is_device) {
      throw Rejection(
          at({reason.where, "this prange loop cannot run on the GPU, because " + reason.what},
             Severity::error));
    }
    has_serial_prange_ = true;
    warn_of_order(reason);
  }

  // Returns whether every site's instantiations agree already.
  bool reconcile() {
    bool agreed = true;
    for (const auto& [place, site] : round_.sites) {
      for (const ParallelNest& nest : site.parallel) {
        const ParallelNest& first = site.parallel[0];
        if (site.serial || shape_of(nest) != shape_of(first)) {
          const std::string reason =
              site.serial.value_or("its instantiations differ in direction or in what they reduce");
          if (nest.loops[0].is_prange() && !site.serial) {
            const auto& in_order =
                nest.verdict.in_order ? nest.verdict.in_order : first.verdict.in_order;
            if (!in_order)
              throw Rejection(
                  locate(sources(), place, "this prange loop cannot be spread: " + reason));
            leave_in_order(*in_order);
          }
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

  void warn_of_order(const Remark& reason) {
    add_once(warnings_,
             at({reason.where, "the loop runs in order, on one thread, because " + reason.what},
                Severity::warning));
  }

  void warn_of_serial_access() {
    const auto is_array = [](const Object& object) {
      return object.kind == Object::Kind::argument;
    };
    const auto touches_array = [&](const MemoryAccess& access) {
      return access.place.kind == AccessPath::Kind::memory &&
             llvm::any_of(objects_of(access.place, points_to_), is_array);
    };
    const auto warn = [&](const Stmt* code, std::string_view subject, std::string_view detail) {
      add_once(warnings_, at({code, fmt::format("{} runs on the host and touches array elements on "
                                                "the GPU, which is slow. {}",
                                                subject, detail)},
                             Severity::warning));
    };
    for (const auto& [code, function] : round_.serial_code) {
      if (const auto* call = dyn_cast<CallExpr>(code)) {
        if (llvm::any_of(points_to_.operands(*call), is_array))
          warn(code, "std::" + call->getDirectCallee()->getNameAsString(), "Write a parallel loop");
      } else if (llvm::any_of(effects_of(*code, *function, mutations_).accesses, touches_array)) {
        warn(code, "this serial loop",
             "It is serial because " + round_.sites[code->getBeginLoc()].serial.value_or(""));
      }
    }
  }

  LoopFacts& facts_;
  const PointsTo& points_to_;
  Mutations& mutations_;
  Target target_;
  int largest_copy_;
  std::map<SourceLocation, std::string> vetoes_;
  std::map<SourceLocation, std::size_t> depths_;
  std::vector<Diagnostic> warnings_;
  bool has_serial_prange_ = false;
  Round round_;
};

}  // namespace

LoopPlan plan_loops(LoopFacts& facts, Target target, const Machine& machine) {
  // A CPU thread can read a large variable where it is. A GPU's kernel has other parameters too.
  const int largest_copy = traits(target).is_device ? (machine.parameter_bytes + 4) / 4 * 3 : 512;
  return Planner(facts, target, largest_copy).run();
}

std::vector<Diagnostic> explain_no_parallel_loop(const LoopPlan& plan, const Diagnostic& anchor,
                                                 Target target, Severity severity) {
  if (plan.has_serial_prange) return {};
  std::vector<Diagnostic> messages;
  llvm::append_range(messages, llvm::make_second_range(plan.report));
  if (messages.empty()) messages.push_back(anchor);
  Diagnostic& lead = messages[0];
  lead.severity = severity;
  lead.message = fmt::format(
      "the function has no parallel loop, so on target \"{1}\" {0}. {2}",
      traits(target).is_device ? "nothing would run on the GPU" : "it uses one thread",
      name(target),
      plan.report.empty() ? "It has no loop at all"
                          : fmt::format("This loop is serial because {}. If its iterations are "
                                        "independent, say so with prange",
                                        lead.message.substr(serial_prefix.size())));
  return messages;
}

}  // namespace jitrun::frontend
