// A team of GPU threads runs one iteration of a nest, as in OpenMP's `teams`.
//
// Every thread of the team runs the scalar code, on its own copy of the local variables. The
// iterations of an inner loop are dealt out among them. Any other statement that writes to an array
// is run by the team's leader alone. So all threads hold the same values, and take the same
// branches, everywhere but within those two.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/isolation.h"
#include "frontend/loops/schedule/spreading.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class TeamPlanner {
 public:
  explicit TeamPlanner(const SpreadingTask& task)
      : task_(task),
        traffic_(task.traffic),
        facts_(task.facts),
        whole_(task.traffic.effects()),
        function_(&task.nest.function()),
        edits_(&plan_.edits) {}

  Spreading run() && {
    if (traffic_.inner_loops().empty() || !has_chosen_loop(task_.nest.body())) return alone();
    if (whole_.is_incomplete() || whole_.has_side_effects || task_.nest.verdict.in_order)
      refuse("the outer iteration has effects that a team would repeat");
    if (!refusal_) visit(&task_.nest.body());
    if (!refusal_ && reads_what_others_write())
      refuse("the outer iteration reads what other iterations may be writing");
    if (refusal_ || spread_.empty()) return alone();

    std::set<std::string> trips;
    int gain = 0;
    for (const TracedLoop* loop : spread_) {
      const std::string estimate = traffic_.estimate_trips(*loop);
      trips.insert(checks_.empty() ? estimate
                                   : fmt::format("{} ? 0.0 : {}", join(checks_, " || "), estimate));
      gain += traffic_.scattered(loop->range(), traffic_.neighbours()) -
              traffic_.scattered(loop->range(), loop->range());
    }
    plan_.inner_loops = InnerLoopsText{.trips = trips,
                                       .largest_team = largest_team(),
                                       .shares_memory = shares_memory(),
                                       .has_ordered_sums = has_ordered_sums_,
                                       .is_contiguous = gain > 0,
                                       .has_passes = spread_.size() > 1,
                                       .is_uniform = is_uniform_,
                                       .may_fail = whole_.may_fail,
                                       .is_ragged = is_ragged_}
                            .spell();
    std::erase_if(plan_.helper_edits, [](const auto& helper) { return helper.second.empty(); });
    return std::move(plan_);
  }

 private:
  // What a piece of code writes, but for the variables that it declares.
  struct Writes {
    bool arrays = false;
    bool locals = false;  ///< Of which each thread has its own copy.
  };

  Spreading alone() {
    for (auto& [loop, reason] : plan_.reasons) reason = reason.value_or(refusal_.value_or(""));
    return {.reasons = std::move(plan_.reasons)};
  }
  void refuse(std::string reason) { refusal_ = refusal_.value_or(std::move(reason)); }
  void insert(std::size_t at, std::string text) { edits_->push_back({at, at, std::move(text)}); }

  // Choosing the loops.

  Writes writes_of(const AccessPath& place) const {
    Writes writes;
    for (const Object& object : objects_of(place, facts_.points_to))
      (object.kind == Object::Kind::argument ? writes.arrays : writes.locals) = true;
    return writes;
  }
  Writes writes_of(const Stmt& code) const {
    Writes all;
    for (const MemoryAccess& access : facts_.effects(code, *function_).accesses) {
      if (!access.writes()) continue;
      const Writes writes = writes_of(access.place);
      all = {all.arrays || writes.arrays, all.locals || writes.locals};
    }
    return all;
  }

  // Null if the loop cannot be spread.
  const InnerLoop* candidate(const Stmt& code) {
    const auto [known, is_new] = candidates_.try_emplace(&code);
    if (is_new) {
      auto outcome = examine(code);
      if (auto* inner = std::get_if<InnerLoop>(&outcome)) {
        known->second = std::move(*inner);
        plan_.reasons.try_emplace(&code);
      } else {
        plan_.reasons[&code] = std::get<std::string>(std::move(outcome));
      }
    }
    std::optional<InnerLoop>& inner = known->second;
    return inner ? &*inner : nullptr;
  }

  std::variant<InnerLoop, std::string> examine(const Stmt& code) {
    const std::vector<const TracedLoop*> traces = whole_.traces_of(code);
    if (traces.empty()) return "it is not a counted for loop";
    if (llvm::all_of(traces, [](auto* trace) { return is_short(trace->range()); }))
      return "it is short";
    auto outcome = as_inner_loop(code, facts_, task_.settings);
    const auto* inner = std::get_if<InnerLoop>(&outcome);
    if (inner == nullptr) return outcome;
    for (const MemoryAccess& access : facts_.effects(inner->loop).accesses) {
      const Writes writes = access.writes() ? writes_of(access.place) : Writes{};
      if (writes.locals && (writes.arrays || access.place.kind != AccessPath::Kind::variable))
        return "it may write to a local array, of which each thread has its own";
    }
    if (!facts_.effects(inner->loop).header_is_pure) return "its bounds have effects";
    for (const OverlapCheck& check : inner->checks) {
      if (&inner->loop.function() != &task_.nest.function() || !is_outer(check.a) ||
          !is_outer(check.b))
        return fmt::format("'{}' and '{}' may overlap", check.a, check.b);
    }
    return outcome;
  }

  // Whether the name surely means the same within the nest as around it.
  bool is_outer(const std::string& name) const {
    const auto has_name = [&](const ValueDecl* variable) {
      return variable != nullptr && variable->getNameAsString() == name;
    };
    const auto is_local = [&](const ValueDecl* variable) {
      return has_name(variable) && variable->getParentFunctionOrMethod() == &task_.nest.function();
    };
    return llvm::any_of(task_.nest.captures, [&](auto& c) { return has_name(c.variable); }) &&
           llvm::none_of(whole_.locals, is_local);
  }

  // Of two loops that lie one in the other, the outer is spread, unless the inner is the one along
  // which memory is contiguous.
  bool is_chosen(const Stmt& code) {
    if (!is_loop(code) || candidate(code) == nullptr) return false;
    const IndexRange& own = whole_.traces_of(code)[0]->range();
    for (const TracedLoop& other : traffic_.inner_loops()) {
      const IndexRange& inner = other.range();
      if (inner == own || !llvm::is_contained(other.ranges, own) ||
          traffic_.scattered(inner, inner) >= traffic_.scattered(inner, own)) {
        continue;
      }
      if (llvm::any_of(code.children(),
                       [&](auto* part) { return part && has_chosen_loop(*part); })) {
        plan_.reasons[&code] = "a loop within it is spread instead";
        return false;
      }
    }
    return true;
  }

  bool has_chosen_loop(const Stmt& code) {
    const auto [known, is_new] = has_chosen_loop_.try_emplace(&code, false);
    if (!is_new || isa<LambdaExpr>(code)) return known->second;
    const FunctionDecl* helper = task_.helper_called_by(code);
    bool found = is_chosen(code);
    if (!found) {
      found = helper != nullptr && has_chosen_loop(*helper->getBody());
      for (const Stmt* part : code.children()) found |= part != nullptr && has_chosen_loop(*part);
    }
    return known->second = found;
  }

  // Rewriting the code that the whole team runs.

  void visit(const Stmt* code) {
    if (code == nullptr || refusal_) return;
    if (const auto* block = dyn_cast<CompoundStmt>(code)) {
      for (const Stmt* statement : block->body()) visit(statement);
      return;
    }
    is_uniform_ &= !jumps_out(*code) ||
                   (isa<ReturnStmt>(code) && code == statements_of(*function_->getBody()).back());
    if (is_chosen(*code)) return spread_loop(*candidate(*code));
    if (!has_chosen_loop(*code)) {
      const Writes writes = writes_of(*code);
      if (!writes.arrays) return add_callees(code, plan_.called_alone);
      if (!writes.locals && !isa<DeclStmt>(code) && !jumps_out(*code))
        return leave_to_leader(*code);
    }
    if (const auto* attributed = dyn_cast<AttributedStmt>(code))
      return visit(attributed->getSubStmt());
    if (const auto* expression = dyn_cast<Expr>(code)) return visit_discarded(*expression);
    if (isa<DeclStmt, ReturnStmt>(code)) {
      for (const Stmt* value : code->children()) visit_value(value);
    } else if (isa<IfStmt>(code) || is_loop(*code)) {
      visit_control(*code);
    } else {
      refuse("the code around it has a switch or a label");
    }
  }

  // Whether it is a loop that runs equally often in each iteration of the nest.
  bool has_fixed_count(const Stmt& code) const {
    const auto is_invariant = [](const TracedLoop* trace) {
      const IndexRange& range = trace->range();
      return range.lowest.is_invariant() && range.highest.is_invariant() &&
             range.stride.is_invariant();
    };
    const std::vector<const TracedLoop*> traces = whole_.traces_of(code);
    return !traces.empty() && llvm::all_of(traces, is_invariant) &&
           has_plain_steps(std::get<CountedLoop>(recognize(code, facts_.mutations)));
  }

  void visit_control(const Stmt& code) {
    SmallVector<const Stmt*, 2> bodies;
    if (const auto* branch = dyn_cast<IfStmt>(&code)) {
      bodies = {branch->getThen(), branch->getElse()};
    } else {
      bodies = {body_of(code)};
    }
    is_uniform_ &= has_fixed_count(code);
    for (const Stmt* part : code.children()) {
      if (llvm::is_contained(bodies, part)) {
        visit(part);
      } else {
        visit_value(part);
      }
    }
  }

  // In `y[i] = dot(a[i], x)`, all threads evaluate the right side, and the leader stores it.
  void visit_discarded(const Expr& expression) {
    const auto* store = dyn_cast<BinaryOperator>(expression.IgnoreImplicit()->IgnoreParens());
    if (store == nullptr || !store->isAssignmentOp() || is_local_variable(*store->getLHS()))
      return visit_value(&expression);
    const Expr& target = *store->getLHS();
    const auto is_target = [&](const MemoryAccess& access) {
      return access.writes() && access.expression == &target;
    };
    const auto& accesses = facts_.effects(expression, *function_).accesses;
    const auto access = llvm::find_if(accesses, is_target);
    const Writes stored = access != accesses.end() ? writes_of(access->place) : Writes{};
    const Writes finding = writes_of(target);
    if (stored.arrays) {
      if (stored.locals || finding.arrays || has_chosen_loop(target) ||
          !is_machine_number(target.getType()) || target.refersToBitField()) {
        return refuse_for(expression);
      }
      const auto [from, to] = task_.main.range(target.getSourceRange());
      insert(from, fmt::format("{}team::by_leader(", ours));
      insert(to, ")");
    }
    visit_value(&target);
    visit_value(store->getRHS());
  }

  static bool is_local_variable(const Expr& target) {
    const ValueDecl* variable = named_variable(&target);
    return variable != nullptr && !variable->getType()->isReferenceType() &&
           !isa<BindingDecl>(variable);
  }

  // Code that every thread must run. It may write to arrays only within helpers.
  void visit_value(const Stmt* code) {
    if (code == nullptr || refusal_) return;
    const bool writes = writes_of(*code).arrays;
    if (!writes && !has_chosen_loop(*code)) return add_callees(code, plan_.called_alone);
    const auto* binary = dyn_cast<BinaryOperator>(code);
    is_uniform_ &= !isa<AbstractConditionalOperator>(code) && !(binary && binary->isLogicalOp());
    if (const FunctionDecl* helper = task_.helper_called_by(*code)) {
      const Call call(*cast<CallExpr>(code));
      visit_value(call.object);
      for (const Expr* argument : call.arguments) visit_value(argument);
      return visit_helper(*helper);
    }
    const bool only_passes_values =
        isa<DeclStmt, CastExpr, ParenExpr, FullExpr, MaterializeTemporaryExpr, ConditionalOperator>(
            code) ||
        (binary != nullptr && (!binary->isAssignmentOp() || is_local_variable(*binary->getLHS())));
    if ((writes && !only_passes_values) || isa<StmtExpr, BinaryConditionalOperator>(code))
      return refuse_for(*code);
    if (const auto* made = dyn_cast<CXXConstructExpr>(code);
        made && !is_ours(*made->getConstructor()) && !made->getConstructor()->isTrivial()) {
      return refuse_for(*code);
    }
    for (const Stmt* part : code->children()) visit_value(part);
  }

  void refuse_for(const Stmt& code) {
    refuse(fmt::format("a team cannot share '{}'", source_text(facts_.context, code)));
  }

  void visit_helper(const FunctionDecl& helper) {
    if (llvm::is_contained(callers_, &helper)) return refuse("it is within a recursive function");
    const auto [known, is_new] = plan_.helper_edits.try_emplace(&helper);
    if (!is_new) return;
    callers_.push_back(&helper);
    const llvm::SaveAndRestore function(function_, &helper);
    const llvm::SaveAndRestore edits(edits_, &known->second);
    visit(helper.getBody());
    callers_.pop_back();
  }

  void spread_loop(const InnerLoop& inner) {
    const Effects& effects = facts_.effects(inner.loop);
    TeamDuties duties{.checks_for_faults = effects.may_fail};
    for (const MemoryAccess& access : effects.accesses) {
      if (!access.writes() || !writes_of(access.place).arrays) continue;
      if (access.place.kind == AccessPath::Kind::variable) {
        duties.in_arrays.insert(access.place.root.variable);
      } else {
        duties.synchronizes = true;
      }
    }
    // Such a loop has barriers of its own, for each batch.
    has_ordered_sums_ |= !inner.sums.empty();
    const bool is_fixed = has_fixed_count(*inner.loop.loop);
    is_uniform_ &= inner.sums.empty() || is_fixed;
    is_ragged_ |= !is_fixed;
    for (const OverlapCheck& check : inner.checks) checks_.insert(spell(check));
    llvm::append_range(*edits_, spread(inner, duties, task_.main));
    llvm::append_range(spread_, whole_.traces_of(*inner.loop.loop));
    add_callees(inner.loop.loop, plan_.called_alone);
    walk(inner.loop.body, [&](const Stmt& part) {
      if (is_loop(part)) plan_.reasons[&part] = "";
      return true;
    });
  }

  void leave_to_leader(const Stmt& code) {
    const bool may_fail = facts_.effects(code, *function_).may_fail;
    insert(task_.main.offset(code.getBeginLoc()),
           fmt::format("{{ {0}team::sync(); if ({0}team::leads()) {{ ", ours));
    insert(task_.main.end_of(code),
           fmt::format(" }} {}team::{}(); }}", ours, may_fail ? "end_if_failed" : "sync"));
    add_callees(&code, plan_.called_alone);
  }

  // Questions about the whole.

  bool is_spread(const MemoryAccess& access) const {
    return llvm::any_of(spread_, [&](auto* loop) { return is_within(access, loop->range()); });
  }

  // Whether `test` holds for a write to an array and any other access that may touch that array.
  bool any_conflict(llvm::function_ref<bool(const MemoryAccess&, const MemoryAccess&)> test) const {
    for (const MemoryAccess& write : whole_.accesses) {
      if (!write.writes() || !writes_of(write.place).arrays) continue;
      check_limits();
      for (const MemoryAccess& other : whole_.accesses) {
        if (&other != &write && facts_.may_alias(write.place, other.place) && test(write, other))
          return true;
      }
    }
    return false;
  }

  // Whether one thread of a team may touch what another has written.
  bool shares_memory() const {
    const auto is_repeated = [&](const MemoryAccess& access) {
      return access.writes() && access.inner_loops.size() > task_.nest.loops.size();
    };
    return llvm::any_of(whole_.accesses, is_repeated) ||
           any_conflict([](auto&, auto&) { return true; });
  }

  // A prange may race on purpose, and then a team's threads could read different values.
  bool reads_what_others_write() const {
    if (llvm::none_of(task_.nest.loops, std::mem_fn(&CountedLoop::is_prange))) return false;
    return any_conflict([&](const MemoryAccess& write, const MemoryAccess& read) {
      return !read.writes() && !is_spread(read) && read.place.root == write.place.root &&
             llvm::any_of(task_.nest.loops, [&](const CountedLoop& loop) {
               return !never_meet(traffic_.range_of(loop), write, read);
             });
    });
  }

  // A loop that is not spread is repeated by every thread, or left to the leader. It may cost the
  // team as much as a spread loop does.
  std::string largest_team() const {
    std::set<std::string> shared, repeated;
    for (const TracedLoop& loop : traffic_.inner_loops()) {
      const auto is_within = [&](auto* spread) {
        return llvm::is_contained(loop.ranges, spread->range());
      };
      const auto is_around = [&](auto* spread) {
        return llvm::is_contained(spread->ranges, loop.range());
      };
      if (llvm::any_of(spread_, is_within)) {
        shared.insert(traffic_.estimate_work(loop));
      } else if (!is_short(loop.range()) && llvm::none_of(spread_, is_around)) {
        repeated.insert(traffic_.estimate_work(loop));
      }
    }
    // The leader adds a term in about a sixteenth of the time that the term's loads take.
    const char* most = has_ordered_sums_ ? "16.0" : "1e9";
    if (repeated.empty()) return most;
    return fmt::format("{0}least({1}, 2 * {0}longest({2}) / {0}longest(1.0, {3}))", ours, most,
                       join(shared), join(repeated));
  }

  const SpreadingTask& task_;
  const Traffic& traffic_;
  LoopFacts& facts_;
  const Effects& whole_;
  Spreading plan_;
  std::map<const Stmt*, std::optional<InnerLoop>> candidates_;
  std::map<const Stmt*, bool> has_chosen_loop_;

  const FunctionDecl* function_;  // The one being visited.
  std::vector<Replacement>* edits_;
  std::vector<const FunctionDecl*> callers_;

  std::vector<const TracedLoop*> spread_;
  std::set<std::string> checks_;  // There is no team if any holds.
  bool is_uniform_ = true;        // Every iteration of the nest meets the same barriers.
  bool is_ragged_ = false;
  bool has_ordered_sums_ = false;
  std::optional<std::string> refusal_;
};

}  // namespace

Spreading plan_teams(const SpreadingTask& task) { return TeamPlanner(task).run(); }

}  // namespace jitrun::frontend
