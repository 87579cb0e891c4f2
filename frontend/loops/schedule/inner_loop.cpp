#include "frontend/loops/schedule/inner_loop.h"

#include <llvm/ADT/MapVector.h>

#include "runtime/contract/abi.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// Each reduced number is merged on its own, in every iteration of the outer loop.
constexpr std::int64_t largest_merged_bytes = 128;

// The effects, with each selection as the reduction that it amounts to.
Effects as_reductions(Effects effects, ArrayRef<Selection> selections) {
  for (const Selection& selection : selections) {
    const auto concerns = [&](const MemoryAccess& access) {
      return access.place.kind == AccessPath::Kind::variable && access.place.by_name &&
             selection.assigns(access.place.root.variable);
    };
    std::erase_if(effects.accesses,
                  [&](auto& access) { return concerns(access) && !access.writes(); });
    for (MemoryAccess& write : llvm::make_filter_range(effects.accesses, concerns)) {
      write.mode = MemoryAccess::Mode::update;
      write.fold = {selection.greatest ? Operator::maximum : Operator::minimum};
    }
  }
  return effects;
}

std::optional<std::string> why_not_merged(const Reduction& reduction, const CountedLoop& loop,
                                          const Settings& settings) {
  const ValueDecl* variable = reduction.root.variable;
  const std::string name = reduction.root.name();
  const auto is_its_type = [&](const auto& found) { return found.second == variable; };
  if (!isa_and_nonnull<VarDecl>(variable) || !cast<VarDecl>(variable)->hasLocalStorage() ||
      is_pack(variable) || llvm::any_of(find_decltypes(*loop.loop), is_its_type)) {
    return fmt::format("'{}' is not a plain local variable", name);
  }
  const ASTContext& context = variable->getASTContext();
  if (context.getTypeSizeInChars(reduction.root.whole().type()).getQuantity() >
      largest_merged_bytes)
    return fmt::format("'{}' is too large to merge in each outer iteration", name);
  if (!settings.reorder && reduction.op <= Operator::multiply && is_floating(reduction))
    return fmt::format("reorder is false, so '{}' keeps its order", name);
  return std::nullopt;
}

class Spreader {
 public:
  Spreader(const InnerLoop& inner, const TeamDuties& duties, MainText& main)
      : inner_(inner), loop_(inner.loop), duties_(duties), main_(main) {}

  std::vector<Replacement> run() && {
    const std::string sync = duties_.synchronizes ? fmt::format(" {}team::sync();", ours) : "";
    before_ = sync;
    add_sums();
    add_reductions();
    add_selections();
    if (!inner_.sums.empty()) before_ += " do";
    after_ += duties_.checks_for_faults ? fmt::format(" {}team::end_if_failed();", ours) : sync;

    const std::string start =
        loop_.is_prange() ? counting_type(loop_) : loop_.index->getNameAsString();
    const auto [begin, end] = main_.header(loop_);
    edits_[0] = {begin, end,
                 fmt::format("for ({};) {{ auto jitrun_turn = {}{}({});{} {{{} JITRUN_UNROLL_SHARE "
                             "for (; jitrun_turn; jitrun_turn.next({})) if ({}; true) {{",
                             main_.initializer(loop_), ours, share_,
                             main_.axis(loop_, loop_.constant_step, start), before_, renamed_,
                             join(partials_), main_.index_from(loop_, "jitrun_turn.index"))};
    const std::size_t last = main_.end_of(*loop_.body);
    edits_.push_back({last, last, fmt::format(" }} }}{} break; }}", after_)});
    return std::move(edits_);
  }

 private:
  void replace(const Expr* code, const std::string& text) {
    if (code == nullptr) return;
    const auto [from, to] = main_.range(code->getSourceRange());
    edits_.push_back({from, to, text});
  }

  // The loop is put in a `do`, each round of which is one batch.
  void add_sums() {
    const auto size_of = [&](const OrderedSum& sum) {
      return loop_.index->getASTContext().getTypeSizeInChars(sum.term).getQuantity();
    };
    std::int64_t bytes = 0;
    for (const OrderedSum& sum : inner_.sums) bytes += size_of(sum);
    if (bytes == 0) return;
    const std::int64_t rounds = std::bit_floor<std::uint64_t>(abi::term_bytes / bytes);
    share_ = fmt::format("my_share_in_batches<{}>", rounds);
    before_ += " if (jitrun_turn.is_empty()) break;";
    std::int64_t offset = 0;
    std::string stores;
    for (const OrderedSum& sum : inner_.sums) {
      const std::string& name = partials_.emplace_back(fmt::format("jitrun_sum{}", offset));
      before_ += fmt::format(" auto {} = {}team::ordered_sum<{}, {}, {}>({});", name, ours,
                             spell_type(sum.term), rounds, offset,
                             main_.on_one_line(std::string(main_.text(*sum.target))));
      replace(sum.target, name + ".value()");
      replace(sum.old_value, name + ".value()");
      stores += fmt::format(" {}.store();", name);
      offset += rounds * size_of(sum);
    }
    after_ = fmt::format(" while (jitrun_turn.end_batch({}));{}", join(partials_), stores);
  }

  void add_reductions() {
    llvm::MapVector<const ValueDecl*, std::vector<std::string>> parts_of;
    for (const Reduction& reduction : inner_.reductions) {
      const ValueDecl* variable = reduction.root.variable;
      parts_of[variable].push_back(
          spell_part(reduction.op, variable->getNameAsString(), reduction.root.named_members()));
    }
    for (const auto& [variable, parts] : parts_of) {
      const std::string name = variable->getNameAsString();
      const std::string& partial = partials_.emplace_back("jitrun_partial_" + name);
      before_ += fmt::format(" auto {0} = {1}partial_of({1}reduced<{2}>({3}));", partial, ours,
                             join(parts), name);
      renamed_ += fmt::format(" auto& {} = {}.value();", name, partial);
      after_ += fmt::format(" {}merge_partial{}({});", ours,
                            duties_.in_arrays.contains(variable) ? "_into_array" : "", partial);
    }
  }

  void add_selections() {
    for (const Selection& selection : inner_.selections) {
      const std::string key = selection.key->getNameAsString();
      std::vector<std::string> names{key};
      for (const VarDecl* companion : selection.companions)
        names.push_back(companion->getNameAsString());
      before_ += fmt::format(" {}team::Selection<{}, {}> jitrun_pick_{};", ours, selection.greatest,
                             selection.last_wins, key);
      after_ += fmt::format(" jitrun_pick_{}.merge({});", key, join(names));
      const auto [from, to] = main_.range(selection.test->getSourceRange());
      edits_.push_back({from, from, fmt::format("jitrun_pick_{}.note(jitrun_turn, ", key)});
      edits_.push_back({to, to, ")"});
    }
  }

  const InnerLoop& inner_;
  const CountedLoop& loop_;
  const TeamDuties& duties_;
  MainText& main_;
  std::string share_ = "my_share";
  std::string before_, renamed_, after_;
  std::vector<std::string> partials_;
  std::vector<Replacement> edits_ = std::vector<Replacement>(1);  // The first is the header's.
};

}  // namespace

bool is_floating(const Reduction& reduction) {
  return !reduction.root.type()->getBaseElementTypeUnsafe()->isIntegerType();
}

std::variant<InnerLoop, std::string> as_inner_loop(const Stmt& code, LoopFacts& facts,
                                                   const Settings& settings) {
  auto recognized = recognize(code, facts.mutations);
  if (auto* reason = std::get_if<std::string>(&recognized)) return std::move(*reason);
  const auto& loop = std::get<CountedLoop>(recognized);
  if (!loop.is_prange() && !traits(settings.target).spreads_plain_loops)
    return fmt::format("target \"{}\" runs a plain loop in order", name(settings.target));
  if (!has_plain_steps(loop)) return "its step is not a constant, or its index may wrap around";

  std::vector<Selection> selections = find_selections(loop, facts);
  Effects effects = as_reductions(facts.effects(loop), selections);
  std::vector<OrderedSum> sums;
  if (traits(settings.target).has_warps && !effects.may_fail)
    sums = take_ordered_sums(loop, effects);
  Verdict verdict = judge(loop, effects, facts.points_to);
  if (!verdict.obstacles.empty()) return std::move(verdict.obstacles[0].what);
  if (verdict.in_order) return std::move(verdict.in_order->what);
  if (effects.is_incomplete() || effects.observes_addresses || !verdict.wrong_steps.empty() ||
      !verdict.shared.empty()) {
    return "what it touches is not all known";
  }

  std::erase_if(selections, [](const Selection& found) { return found.companions.empty(); });
  std::erase_if(verdict.reductions, [&](const Reduction& reduction) {
    return llvm::any_of(selections,
                        [&](auto& found) { return found.assigns(reduction.root.variable); });
  });
  for (const Reduction& reduction : verdict.reductions) {
    if (auto reason = why_not_merged(reduction, loop, settings)) return *std::move(reason);
  }
  std::set<OverlapCheck> checks;
  for (OverlapCheck check : verdict.checks) {
    check.same_is_safe &= sums.empty();
    checks.insert(std::move(check));
  }
  return InnerLoop{loop, std::move(verdict.reductions), std::move(selections), std::move(sums),
                   std::move(checks)};
}

std::vector<Replacement> spread(const InnerLoop& inner, const TeamDuties& duties, MainText& main) {
  return Spreader(inner, duties, main).run();
}

}  // namespace jitrun::frontend
