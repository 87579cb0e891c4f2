#include "frontend/loops/verdict.h"

#include "frontend/isolation.h"
#include "frontend/loops/families.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = AccessPath::Kind;
using Mode = MemoryAccess::Mode;

constexpr std::int64_t largest_reduction_bytes = 16 << 10;
constexpr std::string_view use_atomics = "Reduce into a local variable, or use atomicAdd";

QualType element_type(const Root& array) {
  const QualType type = array.type();
  return is_ndarray(type) ? element_of(type) : type->getPointeeType();
}

// Whether equal subscripts mean the same bytes in both, where they start at one address.
bool are_indexed_alike(const Root& a, const Root& b) {
  return is_ndarray(a.type()) == is_ndarray(b.type()) &&
         ASTContext::hasSameUnqualifiedType(element_type(a), element_type(b));
}

std::vector<const MemoryAccess*> without_repeats(const Effects& effects) {
  std::vector<const MemoryAccess*> unique;
  for (const MemoryAccess& access : effects.accesses) {
    const auto same = [&](const MemoryAccess* other) {
      return other->place == access.place && other->mode == access.mode &&
             other->fold == access.fold && other->in_header == access.in_header &&
             other->in_one_iteration == access.in_one_iteration &&
             other->inner_loops == access.inner_loops &&
             (access.place.kind != Kind::unknown || !access.writes() ||
              other->expression == access.expression);
    };
    check_limits();
    if (llvm::none_of(unique, same)) unique.push_back(&access);
  }
  return unique;
}

class Judge {
 public:
  Judge(const CountedLoop& loop, const Effects& effects, const PointsTo& points_to)
      : loop_(loop),
        effects_(effects),
        points_to_(points_to),
        context_(loop.index->getASTContext()),
        accesses_(without_repeats(effects)),
        families_(accesses_) {}

  Verdict run() && {
    if (const Stmt* exit = find_exit(*loop_.body)) {
      const char* word = isa<BreakStmt>(exit) ? "break" : isa<ReturnStmt>(exit) ? "return" : "goto";
      object(*exit, loop_.is_prange()
                        ? fmt::format("'{}' cannot leave a prange loop, whose iterations run in no "
                                      "order. Use 'continue', or a plain for loop",
                                      word)
                        : fmt::format("'{}' leaves it early", word));
    }
    if (!loop_.is_prange() && effects_.obstacle) verdict_.obstacles.push_back(*effects_.obstacle);
    verdict_.in_order = need_for_callers_thread();
    verdict_.wrong_steps = effects_.wrong_steps;
    for (const MemoryAccess* access : accesses_) {
      if (access->place.kind == Kind::variable && access->writes()) judge_outer_write(*access);
      if (!access->writes() || (!loop_.is_prange() && !verdict_.obstacles.empty())) continue;
      if (loop_.is_prange()) {
        judge_in_prange(*access);
      } else {
        for (const MemoryAccess* other : accesses_) {
          const FamilyPair pair = families_of(*access, *other);
          if (!settled_.contains(pair) && judge_pair(*access, *other)) settled_.insert(pair);
        }
      }
    }
    find_distinct();
    return std::move(verdict_);
  }

 private:
  using FamilyPair = std::pair<const Family*, const Family*>;

  FamilyPair families_of(const MemoryAccess& a, const MemoryAccess& b) const {
    return {&families_.of(a), &families_.of(b)};
  }
  void object(const Stmt& where, std::string what) {
    verdict_.obstacles.push_back({&where, std::move(what)});
  }
  std::string quoted(const MemoryAccess& access) const {
    return fmt::format("'{}'", source_text(context_, *access.expression));
  }
  int line_of(const MemoryAccess& access) const {
    return locate(context_.getSourceManager(), access.expression->getExprLoc()).line;
  }
  bool alias(const AccessPath& a, const AccessPath& b) const {
    return a.kind == Kind::unknown || b.kind == Kind::unknown ||
           may_alias(objects_of(a, points_to_), objects_of(b, points_to_));
  }

  std::optional<Remark> need_for_callers_thread() const {
    if (effects_.needs_callers_thread || !effects_.untraced) return effects_.needs_callers_thread;
    const VarDecl* variable = points_to_.any_thread_local();
    if (variable == nullptr) return std::nullopt;
    return Remark{effects_.untraced->where,
                  fmt::format("{}, and so may use '{}', which is thread_local",
                              effects_.untraced->what, variable->getNameAsString())};
  }

  bool is_surely_same(const AccessPath& other, const AccessPath& variable) const {
    const Objects home = objects_of(variable, points_to_);
    const Object only = home.size() == 1 ? *home.begin() : Object{Object::Kind::foreign};
    return only.variable != nullptr && !only.variable->getType()->isRecordType() &&
           objects_of(other, points_to_) == home;
  }

  // Why the write is no reduction, if it is not.
  std::optional<std::string> reduction_fault(const MemoryAccess& write) const {
    const AccessPath& place = write.place;
    if (write.fold.truncates)
      return "from floating-point values, which an integer truncates at each step";
    if (!write.fold.op)
      return "in a way that is no reduction (+= -= *= &= |= ^=, x = min(x, e), x = max(x, e))";
    if (write.fold.order == Fold::Order::narrows && !loop_.is_prange())
      return "with a narrowing whose order matters";
    const Root whole = place.root.whole();
    const auto members = place.root.named_members();
    const QualType copied =
        whole.variable != nullptr || members.empty() ? whole.type() : members[0]->getType();
    if (whole.variable == nullptr && !place.by_name)
      return "through 'this', outside the loop's own text";
    if (!place.is_nameable() || place.irregular)
      return "by a way that the loop cannot make private";
    if (!copied.isTriviallyCopyableType(context_) || copied->isVariablyModifiedType() ||
        context_.getTypeSizeInChars(copied).getQuantity() > largest_reduction_bytes) {
      return fmt::format("and it is not a plain value of at most {} bytes",
                         largest_reduction_bytes);
    }
    for (const MemoryAccess* other : accesses_) {
      const bool is_own_name =
          other->place.kind == Kind::variable && other->place.root.same_object(place.root);
      if (!is_own_name && is_surely_same(other->place, place)) {
        return fmt::format("and also used as {} on line {}", quoted(*other), line_of(*other));
      }
      if (other->place.kind != Kind::variable) continue;
      const bool same_copy = other->place.root.same_object(place.root) && whole.variable != nullptr;
      if (other->place.root.overlaps(place.root)) {
        const bool treats_nan_alike = other->fold.keeps_nan_start == write.fold.keeps_nan_start;
        if (other->mode != Mode::atomic && other->fold.op == write.fold.op &&
            other->place.root == place.root && (treats_nan_alike || loop_.is_prange())) {
          continue;
        }
        return fmt::format("and also {} on line {}",
                           !other->writes() ? "read" : "updated another way", line_of(*other));
      }
      if (same_copy && other->mode == Mode::atomic)
        return "beside a member that is updated atomically";
    }
    return std::nullopt;
  }

  // Without the private members of a class of ours.
  static std::string shown_name(Root root) {
    const auto is_hidden = [](const FieldDecl* member) {
      return member->getAccess() != AS_public && is_library(*member);
    };
    root.members.erase(llvm::find_if(root.members, is_hidden), root.members.end());
    return root.name();
  }

  void judge_outer_write(const MemoryAccess& write) {
    const Root& root = write.place.root;
    if (write.mode == Mode::atomic) {
      verdict_.shared.insert(root.variable);
    } else if (const auto fault = reduction_fault(write)) {
      object(*write.expression,
             loop_.is_prange()
                 ? fmt::format(
                       "the outer variable '{}' is written in a prange loop {}. Declare it "
                       "inside the loop, make it a reduction, or use atomicAdd on an array element",
                       shown_name(root), *fault)
                 : fmt::format("the outer variable '{}' is written {}", shown_name(root), *fault));
    } else {
      add_reduction(write);
    }
  }

  void add_reduction(const MemoryAccess& write) {
    const Root& root = write.place.root;
    auto known = std::ranges::find(verdict_.reductions, root, &Reduction::root);
    if (known == verdict_.reductions.end())
      known = verdict_.reductions.insert(
          known, {root, write.fold.op.value_or(Operator::add), write.expression});
    if (write.fold.order == Fold::Order::cuts_start) {
      known->op = Operator::in_order;
      verdict_.in_order = {
          write.expression,
          fmt::format("each step converts '{}' to a narrower type. Take the {} in its own type",
                      root.name(), symbol(write.fold.op.value_or(Operator::minimum)))};
    }
    if (write.fold.order != Fold::Order::restarts_at_nan) return;
    known->op = Operator::in_order;
    verdict_.in_order = {
        write.expression,
        fmt::format("a NaN would make '{0}' depend on the order of the iterations. Put it first, "
                    "as in {0} = std::{1}({0}, e), which passes over a NaN",
                    root.name(), symbol(write.fold.op.value_or(Operator::minimum)))};
  }

  bool never_meet(const MemoryAccess& a, const MemoryAccess& b) const {
    return frontend::never_meet(effects_.range, a, b);
  }

  // Whether no member of the one's family meets any member of the other's.
  bool families_never_meet(const MemoryAccess& a, const MemoryAccess& b) const {
    const FamilyPair pair = families_of(a, b);
    const auto [known, is_new] = are_apart_.try_emplace(pair);
    if (is_new) known->second = never_meet(pair.first->envelope, pair.second->envelope);
    return known->second;
  }

  bool is_same_in_every_iteration(const MemoryAccess& access) const {
    std::set<std::string> moving{effects_.range.symbol};
    const auto is_fixed = [&](const Polynomial& value) {
      return value.known() &&
             llvm::none_of(moving, [&](auto& index) { return value.mentions(index); });
    };
    for (const IndexRange& inner : access.inner_loops) {
      if (!is_fixed(inner.lowest) || !is_fixed(inner.highest)) moving.insert(inner.symbol);
    }
    return llvm::all_of(access.place.subscripts, is_fixed);
  }

  // a[i] and a[i - 1]: the same subscripts, but for a constant in one that moves with the index.
  bool is_shifted_copy(const MemoryAccess& a, const MemoryAccess& b) const {
    if (b.place.kind != Kind::memory || a.place.root != b.place.root ||
        a.place.flat != b.place.flat || families_never_meet(a, b))
      return false;
    bool shifted = false;
    for (const auto& [x, y] : llvm::zip(a.place.subscripts, b.place.subscripts)) {
      const auto gap = (x - y).constant();
      if (!gap) return false;
      shifted |= *gap != 0 && x.coefficient(effects_.range.symbol).constant().value_or(0) != 0 &&
                 x.with(effects_.range.symbol, 0).is_invariant();
    }
    return shifted && effects_.range.stride == 1 && !never_meet(a, b);
  }

  bool runs_once(const MemoryAccess& access) const {
    const IndexRange& range = effects_.range;
    return access.in_one_iteration || (range.highest - range.lowest).constant().value_or(1) <= 0;
  }

  void judge_write_through_reference(const MemoryAccess& write) {
    const auto is_outer_number = [&](const Object& object) {
      const auto* variable = dyn_cast_or_null<VarDecl>(object.variable);
      return variable != nullptr && is_number(variable->getType()) &&
             !variable->isCXXForRangeDecl() && !variable->isInitCapture() &&
             !effects_.locals.contains(variable) && !is_per_thread(*variable);
    };
    const Objects referents = points_to_.referents(*write.expression->IgnoreParens());
    if (!referents.empty() && llvm::all_of(referents, is_outer_number)) {
      object(
          *write.expression,
          fmt::format("the outer variable '{}' is written in a prange loop through the reference "
                      "{}, which the loop cannot make private. {}",
                      referents.begin()->variable->getNameAsString(), quoted(write), use_atomics));
    } else if (write.place.behind_reference && !write.place.irregular &&
               write.mode == Mode::update && is_same_in_every_iteration(write)) {
      object(*write.expression,
             fmt::format("every iteration of the prange loop updates what {} refers to. {}",
                         quoted(write), use_atomics));
    }
  }

  // The user vouches for a prange, so only what is plainly or probably a race is reported.
  void judge_in_prange(const MemoryAccess& write) {
    if (write.place.kind == Kind::unknown && write.mode != Mode::atomic && !runs_once(write))
      judge_write_through_reference(write);
    if (write.place.kind != Kind::memory && write.mode != Mode::atomic) return;
    // Memory that is some local variable's must not be copied out from under the write.
    for (const MemoryAccess* other : accesses_) {
      if (write.place.kind != Kind::unknown && other->place.kind == Kind::variable &&
          alias(write.place, other->place)) {
        verdict_.shared.insert(other->place.root.variable);
      }
    }
    if (write.place.kind != Kind::memory || runs_once(write)) return;
    for (const MemoryAccess* other : accesses_) {
      if (!is_shifted_copy(write, *other)) continue;
      verdict_.warnings.push_back(
          {write.expression,
           fmt::format("{} may be the element that another iteration of the prange loop uses as {}",
                       quoted(write), quoted(*other))});
    }
    const bool updates =
        write.mode == Mode::update ||
        (write.mode == Mode::write && llvm::any_of(accesses_, [&](const MemoryAccess* read) {
           return !read->writes() && read->place == write.place &&
                  is_same_in_every_iteration(*read);
         }));
    if (!updates || never_meet(write, write)) return;
    if (is_same_in_every_iteration(write)) {
      object(*write.expression,
             fmt::format("every iteration of the prange loop updates the same element, {}. {}",
                         quoted(write), use_atomics));
    } else if (!llvm::all_of(write.place.subscripts, std::mem_fn(&Polynomial::known))) {
      verdict_.warnings.push_back(
          {write.expression,
           fmt::format("{} is updated at a data-dependent index in a prange loop. "
                       "If two iterations can share one, use atomicAdd",
                       quoted(write))});
    }
  }

  // Returns whether other pairs from the same two families would add nothing to the verdict.
  bool judge_pair(const MemoryAccess& write, const MemoryAccess& other) {
    check_limits();
    const AccessPath& a = write.place;
    const AccessPath& b = other.place;
    if (a.kind == Kind::variable && b.kind == Kind::variable && a.root.same_object(b.root))
      return true;
    const bool same_array = a.kind == Kind::memory && b.kind == Kind::memory && a.root == b.root;
    if (same_array ? families_never_meet(write, other) : !alias(a, b)) return true;
    if (same_array && never_meet(write, other)) return false;
    // Running in order is no cure for a bound that changes: the count is taken only once.
    if (!same_array && a.kind == Kind::memory && b.kind == Kind::memory && a.is_nameable() &&
        b.is_nameable() && !other.in_header && a.root.spelling() != b.root.spelling() &&
        !is_pack(a.root.variable) && !is_pack(b.root.variable)) {
      const auto [first, second] = std::minmax({a.root.spelling(), b.root.spelling()});
      const bool all_apart = families_never_meet(write, other);
      const bool safe =
          (all_apart || never_meet(write, other)) && are_indexed_alike(a.root, b.root);
      if (!safe) verdict_.checks.erase({first, second, true});
      if (!verdict_.checks.contains({first, second, false}))
        verdict_.checks.insert({first, second, safe});
      return all_apart || !safe;
    }
    object(*write.expression,
           &write == &other
               ? fmt::format("two iterations may write the same element, {}", quoted(write))
               : fmt::format("{} may be the element that another iteration {} as {} on line {}",
                             quoted(write), other.writes() ? "writes" : "reads", quoted(other),
                             line_of(other)));
    return false;
  }

  void find_distinct() {
    if (effects_.writes_unseen) return;
    verdict_.streams = effects_.cost != 0;
    for (const MemoryAccess* leader : families_.leaders()) {
      const AccessPath& place = leader->place;
      if (place.kind == Kind::variable) continue;
      const auto* variable = dyn_cast_or_null<VarDecl>(place.root.variable);
      const bool is_alone =
          place.kind == Kind::memory && variable != nullptr && variable->hasLocalStorage() &&
          place.root.members.empty() && !variable->getType()->isVoidPointerType() &&
          llvm::all_of(families_.leaders(),
                       [&](const MemoryAccess* other) { return leaves_alone(*other, place); });
      if (is_alone) verdict_.distinct.insert(variable);
      if (is_alone && keeps_to_rows(place)) verdict_.by_row.insert(variable);
      for (const MemoryAccess* access : families_.of(*leader).members) {
        const auto& subscripts = access->place.subscripts;
        const bool in_step =
            subscripts.size() == 1 && (subscripts[0] - Polynomial::of(effects_.range.symbol)) == 0;
        verdict_.streams &= is_alone && (in_step || is_same_in_every_iteration(*access));
      }
    }
  }

  bool keeps_to_rows(const AccessPath& array) const {
    return llvm::all_of(accesses_, [&](const MemoryAccess* access) {
      const AccessPath& place = access->place;
      if (place.kind != Kind::memory || place.root != array.root) return !alias(place, array);
      return !place.flat && !place.irregular && !place.subscripts.empty() &&
             (place.subscripts[0] - Polynomial::of(effects_.range.symbol)) == 0;
    });
  }

  // Whether `other` lets the pointer of `array` be declared __restrict.
  bool leaves_alone(const MemoryAccess& other, const AccessPath& array) const {
    const auto is_written = [&](const MemoryAccess* a) {
      return a->writes() && a->place.root == array.root;
    };
    if (other.place.kind == Kind::memory && other.place.root == array.root) {
      return other.place.by_name && other.mode != Mode::atomic;
    }
    return !(other.writes() || llvm::any_of(families_.leaders(), is_written)) ||
           !alias(other.place, array);
  }

  const CountedLoop& loop_;
  const Effects& effects_;
  const PointsTo& points_to_;
  const ASTContext& context_;
  const std::vector<const MemoryAccess*> accesses_;
  const Families families_;
  mutable llvm::DenseMap<FamilyPair, bool> are_apart_;
  llvm::DenseSet<FamilyPair> settled_;  // Those that judge_pair() need not see again.
  Verdict verdict_;
};

}  // namespace

bool never_meet(const IndexRange& loop, const MemoryAccess& a, const MemoryAccess& b) {
  if (a.place.flat != b.place.flat) return false;
  const auto are_apart = [&](const Polynomial& x, const Polynomial& y) {
    return never_meet(loop, {x, a.inner_loops}, {y, b.inner_loops});
  };
  Polynomial sum_of_a = 0, sum_of_b = 0;
  for (const auto& [x, y] : llvm::zip(a.place.subscripts, b.place.subscripts)) {
    if (are_apart(x, y)) return true;
    sum_of_a = sum_of_a + x;
    sum_of_b = sum_of_b + y;
  }
  // Equal subscripts have equal sums. That tells c(i, j) from the c(j, i) of another j.
  return a.place.subscripts.size() > 1 && are_apart(sum_of_a, sum_of_b);
}

Objects objects_of(const AccessPath& place, const PointsTo& points_to) {
  if (place.kind == Kind::unknown) return {{Object::Kind::foreign}};
  const Root& root = place.root;
  const Objects home =
      root.variable != nullptr ? points_to.storage(*root.variable) : points_to.storage(*root.self);
  return place.kind == Kind::memory ? points_to.targets(home) : home;
}

Verdict judge(const CountedLoop& loop, const Effects& effects, const PointsTo& points_to) {
  return Judge(loop, effects, points_to).run();
}

}  // namespace jitrun::frontend
