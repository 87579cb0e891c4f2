// A nest of two loops
//
//   for (int i = 0; i < n; ++i)
//     for (auto j : prange(m)) BODY
//
// becomes
//
//   for (int i = 0; const auto axis0 = axis<...>(i, n, 1);) {
//     for (; const auto axis1 = axis<...>(prange(m));) {
//       parallel_for<...>(nest(axis0, axis1), in_order, [captures](i, j, bound variables) mutable {
//         do BODY while (false);
//       }, bindings); break; } break; }
//
// Each header stays a `for`, so that a pragma before it still has its loop, and an inner header is
// evaluated only if the outer loop runs. Within `do`, a `continue` ends the iteration.
//
// `__func__`, and `decltype` of a bound variable, would mean something else within the lambda. So
// each is given a name before it, and BODY uses that.
#include "frontend/loops/rewrite.h"

#include "frontend/source/edits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// The variable, or the member of `*this`, that a reduction copies, and the members below that.
std::pair<const ValueDecl*, std::vector<const FieldDecl*>> split_root(const Root& root) {
  const std::vector<const FieldDecl*> members = root.named_members();
  if (root.variable != nullptr) return {root.variable, members};
  return {members[0], {members.begin() + 1, members.end()}};
}

// A member's private copy cannot take the member's name, which a local may have.
std::string private_name(const ValueDecl& variable) {
  return (isa<FieldDecl>(variable) ? "jitrun_member_" : "") + variable.getNameAsString();
}

class Rewriter {
 public:
  Rewriter(const ASTContext& context, std::string_view main)
      : sources_(context.getSourceManager()), main_(context, main), edits_(main) {}

  void apply(ArrayRef<Replacement> replacements) {
    for (const auto& [begin, end, text] : replacements) edits_.replace(begin, end, text);
  }

  void rewrite(const std::vector<ParallelNest>& instances, const Schedule& schedule, int id) {
    const std::vector<CountedLoop>& loops = instances[0].loops;
    if (schedule.is_in_place) return leave_in_place(instances);
    const Lambda lambda = lambda_for(instances, schedule);
    const std::string hoisted = hoist_context(instances, lambda);
    for (std::size_t level = 0; level < loops.size(); ++level) {
      const auto [begin, end] = main_.header(loops[level]);
      if (main_.has_failed()) return;
      std::string text = header(instances, level);
      if (level + 1 == loops.size()) text += hoisted + open_call(instances, schedule, lambda, id);
      edits_.replace(begin, end, std::move(text));
    }
    for (const ParallelNest& nest : instances) rename_reduced_members(nest);
    edits_.insert(main_.end_of(*loops.back().body),
                  fmt::format(" while (false); }}{});", lambda.bindings));
    for (const CountedLoop& loop : llvm::reverse(loops))
      edits_.insert(main_.end_of(*loop.body), " break; }");
  }

  void wrap(ArrayRef<BoolRead> reads) {
    std::set<std::pair<std::size_t, std::size_t>> done;  // Instantiations share their text.
    for (const auto& [place, is_updated] : reads) {
      const auto [from, to] = main_.range(place->getSourceRange());
      if (main_.has_failed() || !done.emplace(from, to).second) continue;
      edits_.insert(from, fmt::format("{}{}(", ours, is_updated ? "made_canonical" : "canonical"));
      edits_.insert(to, ")");
    }
  }

  void complete(const Completion& completion) {
    edits_.insert(main_.offset(completion.call->getRParenLoc()), ", " + join(completion.arguments));
  }

  std::optional<std::string> finish() {
    return main_.has_failed() ? std::nullopt : std::optional(edits_.apply());
  }

 private:
  struct Lambda {
    std::vector<std::string> captures;
    std::string parameters;
    std::string bindings;
    std::set<std::string> bound;  // The variables that the lambda declares anew.
  };

  void replace(SourceRange tokens, std::string replacement) {
    const auto [from, to] = main_.range(tokens);
    if (!main_.has_failed()) edits_.replace(from, to, std::move(replacement));
  }

  void leave_in_place(const std::vector<ParallelNest>& instances) {
    const CountedLoop& loop = instances[0].loops[0];
    const auto [begin, end] = main_.header(loop);
    const auto counter = agreed<std::string>(
        instances, "long", [](auto& nest) { return counting_type(nest.loops[0]); });
    const std::string check = fmt::format("{}check_stop_if_long(jitrun_range.taken);", ours);
    std::string text = fmt::format(
        "for ({0};) {{ const auto jitrun_range = ({1}).end(); {2} "
        "for ({3} jitrun_index = jitrun_range.first, jitrun_end = jitrun_index + "
        "jitrun_range.taken; "
        "jitrun_index < jitrun_end; ++jitrun_index) {{ {4};",
        main_.initializer(loop), main_.text(*loop.range), check, counter,
        main_.index_from(loop, "jitrun_index"));
    if (main_.has_failed()) return;
    edits_.replace(begin, end, std::move(text));
    edits_.insert(main_.end_of(*loop.body), fmt::format(" }} {} break; }}", check));
  }

  // Returns the declarations that must precede the lambda.
  std::string hoist_context(const std::vector<ParallelNest>& instances, const Lambda& lambda) {
    std::set<std::string> declarations;
    for (const ParallelNest& nest : instances) {
      const Stmt* body = nest.loops.back().body;
      for (const auto& [tokens, variable] : find_decltypes(*body)) {
        const std::string name = variable->getNameAsString();
        if (!lambda.bound.contains(name) || isa<FieldDecl>(variable) ||
            !sources_.isBeforeInTranslationUnit(variable->getLocation(), body->getBeginLoc())) {
          continue;
        }
        declarations.insert(fmt::format(" using jitrun_type_of_{0} = decltype({0});", name));
        replace(tokens, "jitrun_type_of_" + name);
      }
      walk(body, [&](const Stmt& code) {
        const auto* question = dyn_cast<SourceLocExpr>(&code);
        if (const auto* predefined = dyn_cast<PredefinedExpr>(&code)) {
          const std::string_view word = predefined->getIdentKindName();
          declarations.insert(fmt::format(" constexpr auto& jitrun{0} = {0};", word));
          replace(code.getSourceRange(), fmt::format("jitrun{}", word));
        } else if (question != nullptr &&
                   question->getIdentKind() == SourceLocIdentKind::Function) {
          declarations.insert(" constexpr const char* jitrun_function = __builtin_FUNCTION();");
          replace(code.getSourceRange(), "jitrun_function");
        }
        return !isa<LambdaExpr>(code);
      });
    }
    return join(declarations, "");
  }

  void rename_reduced_members(const ParallelNest& nest) {
    walk(nest.loops.back().body, [&](const Stmt& code) {
      const auto* use = dyn_cast<MemberExpr>(&code);
      const auto is_used = [&](const Reduction& reduction) {
        return split_root(reduction.root).first == use->getMemberDecl();
      };
      if (use != nullptr && is_member_of_this(*use) &&
          llvm::any_of(nest.verdict.reductions, is_used)) {
        replace(use->getSourceRange(), private_name(*use->getMemberDecl()));
      }
      return !isa<LambdaExpr>(code);
    });
  }

  // The value that every instantiation gives, or else `fallback`.
  template <class T, class Get>
  static T agreed(const std::vector<ParallelNest>& instances, const T& fallback, Get get) {
    const T first = get(instances[0]);
    return llvm::all_of(instances, [&](auto& nest) { return get(nest) == first; }) ? first
                                                                                   : fallback;
  }

  std::string header(const std::vector<ParallelNest>& instances, std::size_t level) {
    const CountedLoop& loop = instances[0].loops[level];
    const auto step = agreed<std::int64_t>(
        instances, 0, [&](auto& nest) { return nest.loops[level].constant_step; });
    const std::string start =
        loop.is_prange()
            ? agreed<std::string>(instances, "long",
                                  [&](auto& nest) { return counting_type(nest.loops[level]); })
            : loop.index->getNameAsString();
    return fmt::format("for ({} const auto jitrun_axis{} = {};) {{", main_.initializer(loop), level,
                       main_.axis(loop, step, start));
  }

  std::string open_call(const std::vector<ParallelNest>& instances, const Schedule& schedule,
                        const Lambda& lambda, int id) {
    std::string space = "jitrun_axis0";
    std::vector<std::string> indices;
    std::string declarations;
    std::set<std::string> checks;  // The loop runs in order if any holds.
    for (const auto& [level, loop] : llvm::enumerate(instances[0].loops)) {
      if (level > 0) space = fmt::format("{}nest({}, jitrun_axis{})", ours, space, level);
      indices.push_back(fmt::format("decltype(jitrun_axis{0}.first) jitrun_index{0}", level));
      // Each index gets a scope of its own: an inner one may hide an outer.
      declarations += fmt::format("if ({}; true) ",
                                  main_.index_from(loop, fmt::format("jitrun_index{}", level)));
      if (!loop.is_prange()) checks.insert(fmt::format("jitrun_axis{}.wraps", level));
    }
    int cost = instances[0].cost;
    for (const ParallelNest& nest : instances) {
      cost = cost == 0 || nest.cost == 0 ? 0 : std::max(cost, nest.cost);
      if (nest.verdict.in_order) checks.insert("true");
      checks.insert(nest.verdict.wrong_steps.begin(), nest.verdict.wrong_steps.end());
      for (const OverlapCheck& check : nest.verdict.checks) checks.insert(spell(check));
    }
    const bool streams = agreed(instances, false, [](auto& nest) { return nest.verdict.streams; });
    const std::string in_order = checks.empty() ? "false" : join(checks, " || ");
    if (schedule.lanes_across != 0)
      space = fmt::format("{}in_patches<{}>({})", ours, schedule.lanes_across, space);
    if (!schedule.inner_loops.empty())
      space = fmt::format("{}with_inner_loops({}, {})", ours, space, schedule.inner_loops);
    const std::string tiles =
        schedule.tiles.empty()
            ? ""
            : fmt::format(" bool jitrun_tiled = false; if (!({})) {} if (!jitrun_tiled)", in_order,
                          schedule.tiles);
    return fmt::format("{} {}parallel_for{}<{}, {}, {}>({}, {}, [{}]({}{}) mutable {{ {}do ", tiles,
                       ours, schedule.tests_strides ? "_views" : "", id, cost, streams, space,
                       in_order, join(lambda.captures), join(indices), lambda.parameters,
                       declarations);
  }

  static Lambda lambda_for(const std::vector<ParallelNest>& instances, const Schedule& schedule) {
    Lambda lambda;
    struct Copy {
      std::string original;
      std::vector<std::string> parts;
    };
    std::map<std::string, Copy> reduced;
    for (const Reduction& reduction : instances[0].verdict.reductions) {
      const auto [variable, members] = split_root(reduction.root);
      Copy& copy = reduced[private_name(*variable)];
      copy.original = (isa<FieldDecl>(variable) ? "this->" : "") + variable->getNameAsString();
      copy.parts.push_back(spell_part(reduction.op, copy.original, members));
    }
    for (const auto& [name, copy] : reduced) {
      lambda.bound.insert(name);
      lambda.parameters += fmt::format(", decltype({})& {}", copy.original, name);
      lambda.bindings += fmt::format(", {}reduced<{}>({})", ours, join(copy.parts), copy.original);
    }

    std::set<std::string> done;
    for (const ParallelNest& nest : instances) {
      for (const Capture& capture : nest.captures) {
        const std::string name = name_of(capture.variable);
        if (reduced.contains(name) || !done.insert(name).second) continue;
        const auto is_always = [&](std::set<const ValueDecl*> Verdict::* kind) {
          return llvm::all_of(instances, [&](const ParallelNest& other) {
            return llvm::any_of(other.verdict.*kind, [&](auto* v) { return name_of(v) == name; });
          });
        };
        const auto bind = [&](std::string_view how) {
          lambda.bound.insert(name);
          lambda.parameters += fmt::format(", {}referent_t<decltype({})> {}", ours, name, name);
          lambda.bindings += fmt::format(", {}{}({})", ours, how, name);
        };
        if (const auto gathered = schedule.gathered.find(name);
            gathered != schedule.gathered.end()) {
          bind(fmt::format("gathered<{}{}>", ours, class_name(gathered->second)));
        } else if (schedule.reread.contains(name)) {
          bind("reread");
        } else if (is_always(&Verdict::distinct) && !is_pack(capture.variable)) {
          bind(is_always(&Verdict::by_row) ? "by_row" : "distinct");
        } else if (schedule.tests_strides && is_copied_view(instances, name)) {
          bind("viewed");
        } else {
          if (capture.copied_as_const) lambda.bound.insert(name);
          lambda.captures.push_back(spell_capture(instances, capture));
        }
      }
    }
    return lambda;
  }

  static bool is_copied_view(const std::vector<ParallelNest>& instances, const std::string& name) {
    return llvm::all_of(instances, [&](const ParallelNest& nest) {
      return llvm::any_of(nest.captures, [&](const Capture& capture) {
        return isa_and_nonnull<VarDecl>(capture.variable) && name_of(capture.variable) == name &&
               !capture.by_reference && !is_pack(capture.variable) &&
               is_ndarray(capture.variable->getType());
      });
    });
  }

  static std::string name_of(const ValueDecl* variable) {
    return variable != nullptr ? variable->getNameAsString() : "this";
  }

  static std::string spell_capture(const std::vector<ParallelNest>& instances,
                                   const Capture& capture) {
    const std::string name = name_of(capture.variable);
    const bool by_reference = llvm::any_of(instances, [&](const ParallelNest& nest) {
      return llvm::any_of(nest.captures,
                          [&](auto& c) { return c.by_reference && name_of(c.variable) == name; });
    });
    if (capture.variable == nullptr) return by_reference ? "this" : "*this";
    if (capture.copied_as_const && !by_reference)
      return fmt::format("{0} = static_cast<const {1}referent_t<decltype({0})>&>({0})", name, ours);
    return fmt::format("{}{}{}", by_reference ? "&" : "", name,
                       is_pack(capture.variable) ? "..." : "");
  }

  const SourceManager& sources_;
  MainText main_;
  Edits edits_;
};

}  // namespace

std::optional<std::string> rewrite_loops(const LoopPlan& plan, const Schedules& schedules,
                                         ArrayRef<BoolRead> bool_reads, std::string_view main) {
  if (plan.parallel.empty()) return std::string(main);
  Rewriter rewriter(plan.parallel[0][0].loops[0].index->getASTContext(), main);
  rewriter.apply(schedules.edits);
  rewriter.wrap(bool_reads);
  for (const auto& [id, instances] : llvm::enumerate(plan.parallel)) {
    rewriter.rewrite(instances, schedules.of(id), static_cast<int>(id));
  }
  if (plan.completion) rewriter.complete(*plan.completion);
  return rewriter.finish();
}

}  // namespace jitrun::frontend
