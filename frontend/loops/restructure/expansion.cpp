// Array expansion. No team or tile can share a local array, and a scratch array from outside makes
// its nest serial:
//
//   for (i) {
//     float row[128];
//     for (p) { row[p] = 0; for (s) row[p] += a(i, s) * b(s, p); }
//     for (p) a(i, p) = row[p];
//   }
//
// So each iteration gets a row of a temporary array instead, and the product a nest of its own:
//
//   for (i) { auto row = rows[i]; for (p) { row[p] = 0; for (s) row[p] += a(i, s) * b(s, p); } }
//   for (i) { auto row = rows[i]; for (p) a(i, p) = row[p]; }
//
// The nest as it was written stays too, for when the product is small or the temporary large.
#include "frontend/loops/restructure/transformations.h"
#include "frontend/loops/schedule/traffic.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr double most_expanded_bytes = 256 << 20;
constexpr int least_extent = 16;  // A narrower or shallower product gains nothing by tiles.

// `array[index]` or `array(index)`, each of which is a variable. Both are null for other code.
struct Element {
  const ValueDecl *array = nullptr, *index = nullptr;

  explicit Element(const Stmt& code) {
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&code)) {
      set(subscript->getLHS(), subscript->getRHS());
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&code);
               call != nullptr && call->getNumArgs() == 2 &&
               is_ndarray(bare(call->getArg(0))->getType()) && call->isGLValue()) {
      set(call->getArg(0), call->getArg(1));
    }
  }

 private:
  void set(const Expr* base, const Expr* subscript) {
    index = named_variable(base) != nullptr ? named_variable(subscript) : nullptr;
    array = index != nullptr ? named_variable(base) : nullptr;
  }
};

// Whether it has long loops within each other.
bool is_deep(const Effects& effects) {
  return llvm::any_of(effects.inner_loops, [](const TracedLoop& loop) {
    return llvm::count_if(loop.ranges, std::not_fn(is_short)) > 1;
  });
}

class Expander {
 public:
  Expander(std::vector<CountedLoop> nest, const Block& body, LoopFacts& facts, MainText& main)
      : nest_(std::move(nest)),
        body_(body),
        effects_(facts.effects(nest_[0])),
        facts_(facts),
        main_(main) {}

  std::optional<Transformed> run(const Settings& settings) && {
    const Statements& all = body_.statements();
    const auto* product = llvm::find_if(all, [&](auto* code) { return choose_scratch(*code); });
    if (product == all.end() || product + 1 == all.end()) return std::nullopt;
    Statements head(all.begin(), product + 1), tail(product + 1, all.end());
    const auto* own = llvm::find_if(head, [&](const Stmt* code) {
      const auto* declaration = dyn_cast<DeclStmt>(code);
      return declaration && declaration->isSingleDecl() && declaration->getSingleDecl() == scratch_;
    });
    is_local_ = own != head.end();
    if (is_local_) head.erase(own);

    Names needed = names_in(tail, main_);
    std::optional<Block::Slice> slice = body_.slice(tail[0], needed);
    if (!slice) return std::nullopt;
    std::erase(slice->computed, scratch_);
    const auto goes_along = [&](const Stmt* code) { return note_uses(*code); };
    if (!slice->computed.empty() || !llvm::all_of(head, goes_along) ||
        !llvm::all_of(tail, goes_along) || !(is_local_ ? starts_blank() : is_filled_first(head)) ||
        !writes_only_scratch(head) || uses_nest(loops_along_[0]) ||
        !is_parallel_but_for_scratch()) {
      return std::nullopt;
    }
    // On a CPU, a second product is better off where neighbouring rows share a vector.
    const auto is_product = [&](auto* code) {
      return is_deep(facts_.effects(*code, nest_[0].function()));
    };
    const std::optional<CountedLoop> depth = find_depth(**product);
    if (!depth || (!traits(settings.target).has_warps && llvm::any_of(tail, is_product)))
      return std::nullopt;
    tail.insert(tail.begin(), slice->repeated.begin(), slice->repeated.end());
    return write(head, tail, *depth);
  }

 private:
  // Returns whether the statement is deep, and writes to a row of numbers
  // that every iteration has by the same name.
  bool choose_scratch(const Stmt& code) {
    const Effects& effects = facts_.effects(code, nest_[0].function());
    const auto write = llvm::find_if(effects.accesses, std::mem_fn(&MemoryAccess::writes));
    if (write == effects.accesses.end() || !is_deep(effects)) return false;
    const Element element(*write->expression->IgnoreParens());
    scratch_ = dyn_cast_or_null<VarDecl>(element.array);
    element_ = write->expression->getType();
    return scratch_ != nullptr && scratch_->hasLocalStorage() && is_machine_number(element_) &&
           !element_->isBooleanType();
  }

  // Returns whether the statement uses the scratch array only at the index of one loop. Anything
  // else would be slower in a GPU's memory than in a thread's own.
  bool note_uses(const Stmt& code) {
    std::set<const ValueDecl*> indices;
    walk(&code, [&](const Stmt& part) {
      const Element element(part);
      if (element.array == scratch_) {
        uses_.insert(&part);
        indices.insert(element.index);
      } else if (isa<DeclRefExpr, LambdaExpr>(part) && mentions(&part, scratch_)) {
        indices.insert(nullptr);
      }
      return element.array != scratch_;
    });
    if (indices.empty()) return !names_in(&code, main_).contains(scratch_->getNameAsString());
    const std::size_t earlier = loops_along_.size();
    walk(&code, [&](const Stmt& part) {
      const auto loop = as_movable_loop(part, effects_, facts_);
      if (loop && indices == std::set<const ValueDecl*>{loop->index}) loops_along_.push_back(*loop);
      return true;
    });
    return loops_along_.size() > earlier && find_decltypes(code).empty();
  }

  // Whether a local array has no values, or only zeros.
  bool starts_blank() const {
    if (!isa<ConstantArrayType>(scratch_->getType().getCanonicalType())) return false;
    const auto* list = dyn_cast_or_null<InitListExpr>(scratch_->getInit());
    if (list == nullptr) return !scratch_->hasInit();
    return llvm::all_of(list->inits(), [&](const Expr* value) {
      Expr::EvalResult result;
      if (!value->EvaluateAsRValue(result, facts_.context) || result.HasSideEffects) return false;
      return result.Val.isInt() ? result.Val.getInt().isZero() : result.Val.getFloat().isPosZero();
    });
  }

  // Whether each iteration starts by assigning all the elements that it uses of an outer array.
  bool is_filled_first(const Statements& head) const {
    const CountedLoop& fill = loops_along_[0];
    const IndexRange& filled = effects_.range_of(fill);
    const Statements steps = parts_of(*fill.body);
    const auto* first = llvm::find_if(steps, [&](auto* step) { return mentions(step, scratch_); });
    const auto* assignment = dyn_cast<BinaryOperator>((*first)->IgnoreContainers());
    const auto is_covered = [&](const CountedLoop& loop) {
      const IndexRange& range = effects_.range_of(loop);
      return range.lowest == 0 && range.highest == filled.highest;
    };
    return !effects_.locals.contains(scratch_) && llvm::is_contained(head, fill.loop) &&
           fill.constant_step == 1 && assignment != nullptr &&
           assignment->getOpcode() == BO_Assign &&
           Element(*assignment->getLHS()).array == scratch_ &&
           !mentions(assignment->getRHS(), scratch_) && !jumps_out(*fill.body) &&
           !jumps_out(*nest_.back().body) && llvm::all_of(loops_along_, is_covered);
  }

  // Whether the loop's header names anything that the nest declares.
  bool uses_nest(const CountedLoop& loop) const {
    const Names names = names_in_header(loop, main_);
    return llvm::any_of(effects_.locals,
                        [&](auto* local) {
                          return local->getParentFunctionOrMethod() == &loop.function() &&
                                 names.contains(local->getNameAsString());
                        }) ||
           llvm::any_of(nest_,
                        [&](auto& outer) { return names.contains(outer.index->getName().str()); });
  }

  std::optional<CountedLoop> find_depth(const Stmt& product) const {
    std::optional<CountedLoop> depth;
    walk(&product, [&](const Stmt& part) {
      if (!depth && !llvm::is_contained(
                        llvm::map_range(loops_along_, std::mem_fn(&CountedLoop::loop)), &part))
        depth = as_movable_loop(part, effects_, facts_);
      return !depth;
    });
    return depth && !uses_nest(*depth) ? depth : std::nullopt;
  }

  bool is_scratch(const MemoryAccess& access) const {
    return uses_.contains(access.expression->IgnoreParens());
  }

  // Then its definitions give the same values after it.
  bool writes_only_scratch(const Statements& head) const {
    return llvm::all_of(accesses_by(head, effects_),
                        [&](auto* access) { return !access->writes() || is_scratch(*access); });
  }

  bool is_parallel_but_for_scratch() const {
    return llvm::all_of(nest_, [&](const CountedLoop& loop) {
      Effects rest = facts_.effects(loop);
      const auto found = llvm::find_if(rest.accesses, [&](auto& a) { return is_scratch(a); });
      const AccessPath scratch = found != rest.accesses.end() ? found->place : AccessPath();
      std::erase_if(rest.accesses, [&](auto& access) { return is_scratch(access); });
      const auto touches_it = [&](const MemoryAccess& access) {
        return facts_.may_alias(access.place, scratch);
      };
      return is_independent(loop, rest, facts_) &&
             (is_local_ || llvm::none_of(rest.accesses, touches_it));
    });
  }

  Transformed write(const Statements& head, const Statements& tail,
                    const CountedLoop& depth) const {
    const std::string name = scratch_->getNameAsString();
    std::string opening, headers, row, last_row;
    std::vector<std::string> extents;
    for (const auto& [level, loop] : llvm::enumerate(nest_)) {
      const std::string axis = fmt::format("jitrun_rows{}", level);
      opening += if_it_runs(loop, axis, main_);
      headers += main_.copy(main_.header(loop));
      row += fmt::format("[{}]", position_in(loop, axis));
      last_row += fmt::format("[{}.count - 1]", axis);
      extents.push_back(axis + ".count");
    }
    const auto count = [&](std::string_view name, const CountedLoop& loop) {
      return fmt::format(" long {0} = 0; {1} {0} = jitrun_axis.count; }}", name,
                         if_it_runs(loop, "jitrun_axis", main_));
    };
    opening += count("jitrun_width", loops_along_[0]) + count("jitrun_depth", depth);
    std::string copy_out;
    if (is_local_) {
      const auto* type = cast<ConstantArrayType>(scratch_->getType().getCanonicalType());
      extents.push_back(std::to_string(type->getZExtSize()));
    } else {
      extents.emplace_back("jitrun_width");
      copy_out = fmt::format("{0} {1}[{2}] = jitrun_expanded{3}[{2}];",
                             main_.copy(main_.header(loops_along_[0])), name,
                             loops_along_[0].index->getName().str(), last_row);
    }
    const bool is_zeroed = is_local_ && scratch_->hasInit();
    const auto nest_of = [&](const Statements& code) {
      return fmt::format("{} {{ const auto {} = jitrun_expanded{};{} }}", headers, name, row,
                         main_.copy(code));
    };
    const auto [begin, end] = main_.extent(*nest_[0].loop);
    const std::string type = spell_type(element_);
    const std::string pays = fmt::format(
        "jitrun_width >= {0} && jitrun_depth >= {0} && double(sizeof({1})) * {2} <= {3}",
        least_extent, type, join(extents, " * "), most_expanded_bytes);
    const std::string work = fmt::format("const auto jitrun_expanded = ::jitrun::{}<{}>({});{}{}{}",
                                         is_zeroed ? "zeros" : "empty", type, join(extents),
                                         nest_of(head), nest_of(tail), copy_out);
    const std::string expanded = fmt::format(
        "{{ bool jitrun_done = false; {} if ({}) {{ {} jitrun_done = true; }} {} if "
        "(!jitrun_done){}",
        opening, pays, work, std::string(nest_.size(), '}'), main_.resume(begin));
    return {{{begin, begin, expanded}, {end, end, " }" + main_.resume(end)}},
            is_zeroed ? "jitrun/algorithms/assign.h" : "jitrun/array.h",
            fmt::format("split: '{}' is filled in a nest of its own, as the rows of a temporary "
                        "array, where the sizes suit that",
                        name)};
  }

  const std::vector<CountedLoop> nest_;
  const Block& body_;
  const Effects& effects_;
  LoopFacts& facts_;
  MainText& main_;
  const VarDecl* scratch_ = nullptr;
  QualType element_;
  bool is_local_ = false;
  std::set<const Stmt*> uses_;
  std::vector<CountedLoop> loops_along_;  // One for each statement with uses. The first fills it.
};

}  // namespace

std::optional<Transformed> expand_scratch(const CountedLoop& outermost, LoopFacts& facts,
                                          const Settings& settings, MainText& main) {
  std::vector<CountedLoop> nest{outermost};
  Names used = names_in_header(outermost, main);
  for (Statements inside; (inside = parts_of(*nest.back().body)).size() == 1;) {
    const auto next = as_movable_loop(*inside[0], facts.effects(outermost), facts);
    if (!next || !is_transparent(*next, facts)) return std::nullopt;
    const Names header = names_in_header(*next, main);
    const auto is_in_header = [&](auto& loop) {
      return header.contains(loop.index->getName().str());
    };
    if (used.contains(next->index->getNameAsString()) || llvm::any_of(nest, is_in_header))
      return std::nullopt;
    used.insert(header.begin(), header.end());
    nest.push_back(*next);
  }
  const std::optional<Block> body = Block::of(nest.back(), facts, main);
  const auto steps_by_one = [&](const CountedLoop& loop) {
    return loop.constant_step == 1 && !body->declares_any({loop.index->getNameAsString()});
  };
  if (!body || !llvm::all_of(nest, steps_by_one)) return std::nullopt;
  return Expander(std::move(nest), *body, facts, main).run(settings);
}

}  // namespace jitrun::frontend
