#include "frontend/loops/schedule/inner_loop.h"

#include <llvm/ADT/MapVector.h>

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
  const Effects effects = as_reductions(facts.effects(loop), selections);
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
  return InnerLoop{loop, std::move(verdict.reductions), std::move(selections),
                   std::move(verdict.checks)};
}

std::vector<Replacement> spread(const InnerLoop& inner, const TeamDuties& duties, MainText& main) {
  const CountedLoop& loop = inner.loop;
  const std::string sync = duties.synchronizes ? fmt::format(" {}team::sync();", ours) : "";
  std::string before = sync, renamed, after;
  std::vector<std::string> partials;

  llvm::MapVector<const ValueDecl*, std::vector<std::string>> parts_of;
  for (const Reduction& reduction : inner.reductions) {
    const ValueDecl* variable = reduction.root.variable;
    parts_of[variable].push_back(
        spell_part(reduction.op, variable->getNameAsString(), reduction.root.named_members()));
  }
  for (const auto& [variable, parts] : parts_of) {
    const std::string name = variable->getNameAsString();
    const std::string& partial = partials.emplace_back("jitrun_partial_" + name);
    before += fmt::format(" auto {0} = {1}partial_of({1}reduced<{2}>({3}));", partial, ours,
                          join(parts), name);
    renamed += fmt::format(" auto& {} = {}.value();", name, partial);
    after += fmt::format(" {}merge_partial{}({});", ours,
                         duties.in_arrays.contains(variable) ? "_into_array" : "", partial);
  }

  std::vector<Replacement> edits(1);
  for (const Selection& selection : inner.selections) {
    const std::string key = selection.key->getNameAsString();
    std::vector<std::string> names{key};
    for (const VarDecl* companion : selection.companions)
      names.push_back(companion->getNameAsString());
    before += fmt::format(" {}team::Selection<{}, {}> jitrun_pick_{};", ours, selection.greatest,
                          selection.last_wins, key);
    after += fmt::format(" jitrun_pick_{}.merge({});", key, join(names));
    const auto [from, to] = main.range(selection.test->getSourceRange());
    edits.push_back({from, from, fmt::format("jitrun_pick_{}.note(jitrun_turn, ", key)});
    edits.push_back({to, to, ")"});
  }
  after += duties.checks_for_faults ? fmt::format(" {}team::end_if_failed();", ours) : sync;

  const std::string start = loop.is_prange() ? counting_type(loop) : loop.index->getNameAsString();
  const auto [begin, end] = main.header(loop);
  edits[0] = {
      begin, end,
      fmt::format("for ({};) {{ auto jitrun_turn = {}my_share({});{} {{{} JITRUN_UNROLL_SHARE "
                  "for (; jitrun_turn; jitrun_turn.next({})) if ({}; true) {{",
                  main.initializer(loop), ours, main.axis(loop, loop.constant_step, start), before,
                  renamed, join(partials), main.index_from(loop, "jitrun_turn.index"))};
  const std::size_t last = main.end_of(*loop.body);
  edits.push_back({last, last, fmt::format(" }} }}{} break; }}", after)});
  return edits;
}

}  // namespace jitrun::frontend
