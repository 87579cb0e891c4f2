// Loop distribution and interchange. A loop over rows is serial if each row updates all columns:
//
//   for (i) {
//     float dot = 0;
//     for (j) dot += a(i, j) * x[j];
//     for (j) y[j] += a(i, j) * dot;
//   }
//
// Such updates go to a nest of their own, with the columns outermost. Both nests are then parallel,
// and each y[j] still takes its terms in order. A number that the second needs from the first is
// kept in an array:
//
//   for (i) { float dot = 0; for (j) dot += a(i, j) * x[j]; kept[i] = dot; }
//   for (j) for (i) { float dot = kept[i]; y[j] += a(i, j) * dot; }
#include "frontend/isolation.h"
#include "frontend/loops/families.h"
#include "frontend/loops/restructure/transformations.h"
#include "frontend/loops/schedule/traffic.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using StatementSet = llvm::DenseSet<const Stmt*>;
using Accesses = std::vector<const MemoryAccess*>;

bool has_any(const Stmt* code, const StatementSet& statements) {
  return has_part(code, [&](const Stmt& part) { return statements.contains(&part); });
}

class Interchanger {
 public:
  Interchanger(const CountedLoop& rows, const Block& body, LoopFacts& facts, MainText& main)
      : rows_(rows), body_(body), effects_(facts.effects(rows)), facts_(facts), main_(main) {
    for (const MemoryAccess& access : effects_.accesses) {
      if (access.writes() && access.place.kind == AccessPath::Kind::memory &&
          !never_meet(effects_.range, access, access))
        carrying_.insert(access.statement);
    }
  }

  std::optional<Transformed> run(const Settings& settings) && {
    bool has_rest = false;
    for (const Stmt* statement : body_.statements()) {
      if (!updates_in_every_row(statement)) {
        has_rest |= !body_.is_repeatable(statement);
        continue;
      }
      std::optional<Pass> pass = as_pass(*statement);
      if (!pass) return std::nullopt;
      has_rest |= !pass->takes_whole_loop;
      passes_.push_back(*std::move(pass));
    }
    // What is left may have long reductions, which only a team would then share.
    if (passes_.empty() || (has_rest && !(settings.reorder && may_precede_the_passes())))
      return std::nullopt;
    for (const auto& [k, pass] : llvm::enumerate(passes_)) {
      const auto precedes = [&](const Pass& other) { return may_precede(other.accesses, pass); };
      if (!llvm::all_of(ArrayRef(passes_).take_front(k), precedes)) return std::nullopt;
    }
    return write(has_rest);
  }

 private:
  // One of the new nests.
  struct Pass {
    std::vector<CountedLoop> columns;  // The first lies directly in the loop over rows.
    bool takes_whole_loop = true;      // Otherwise, that keeps the statements that are not moved.
    Statements moved{};
    Statements per_column{};  // Those, with the definitions that they need.
    Block::Slice per_row{};
    Accesses accesses{};
  };

  bool updates_in_every_row(const Stmt* code) const { return has_any(code, carrying_); }

  std::optional<Pass> as_pass(const Stmt& code) const {
    const std::optional<CountedLoop> loop = as_movable_loop(code, effects_, facts_);
    if (!loop) return std::nullopt;
    Pass pass{.columns = {*loop}};
    if (!choose_statements(pass)) return std::nullopt;
    Names needed = names_in(pass.per_column, main_);
    std::optional<Block::Slice> slice = body_.slice(&code, needed);
    if (!slice) return std::nullopt;
    pass.per_row = *std::move(slice);

    Statements run = pass.per_row.repeated;
    llvm::append_range(run, pass.per_column);
    pass.accesses = accesses_by(run, effects_);
    for (const MemoryAccess& access : effects_.accesses) {
      if (access.statement == &code) pass.accesses.push_back(&access);
    }
    if (!may_be_outermost(*loop, pass)) return std::nullopt;
    while (pass.per_column.size() == 1) {
      const auto next = as_movable_loop(*pass.per_column[0], effects_, facts_);
      if (!next || is_short(effects_.range_of(*next)) || !may_be_outermost(*next, pass)) break;
      pass.columns.push_back(*next);
      pass.per_column = parts_of(*next->body);
    }
    if (hides_names_of_row(pass)) return std::nullopt;
    const auto can_keep = [&](const VarDecl* variable) { return may_keep(*variable, *loop); };
    return gains(pass) && llvm::all_of(pass.per_row.computed, can_keep) ? std::optional(pass)
                                                                        : std::nullopt;
  }

  bool choose_statements(Pass& pass) const {
    const CountedLoop& loop = pass.columns[0];
    StatementSet writing;
    for (const MemoryAccess& access : facts_.effects(loop).accesses) {
      if (access.writes()) writing.insert(access.statement);
    }
    for (const Stmt* statement : parts_of(*loop.body)) {
      if (updates_in_every_row(statement)) {
        pass.moved.push_back(statement);
      } else {
        pass.takes_whole_loop &= !has_any(statement, writing);
      }
    }
    if (pass.takes_whole_loop) {
      pass.moved = {loop.loop};
      pass.per_column = parts_of(*loop.body);
      return true;
    }
    const std::optional<Block> block = Block::of(loop, facts_, main_);
    if (!block || pass.moved.empty() || llvm::any_of(pass.moved, llvm::IsaPred<DeclStmt>))
      return false;
    Names needed = names_in(pass.moved, main_);
    const std::optional<Block::Slice> slice = block->slice(pass.moved.back(), needed);
    if (!slice || !slice->computed.empty() || jumps_out(*pass.moved.back())) return false;
    for (const Stmt* statement : block->statements()) {
      if (llvm::is_contained(pass.moved, statement) ||
          llvm::is_contained(slice->repeated, statement))
        pass.per_column.push_back(statement);
    }
    return true;
  }

  // Whether the two are in one array, and surely meet only where the column is the same.
  bool keep_to_their_column(const IndexRange& columns, MemoryAccess a, MemoryAccess b) const {
    for (MemoryAccess* access : {&a, &b}) {
      std::erase(access->inner_loops, columns);
      access->inner_loops.insert(access->inner_loops.begin(), effects_.range);
    }
    return are_in_one_array(a, b) && never_meet(columns, a, b);
  }
  static bool are_in_one_array(const MemoryAccess& a, const MemoryAccess& b) {
    return a.place.kind == AccessPath::Kind::memory && b.place.kind == AccessPath::Kind::memory &&
           a.place.root == b.place.root;
  }

  // Whether each pair that may touch one place, and write to it, passes the test. Its last argument
  // says whether the first access is surely the earlier one in the text, as its address tells.
  bool all_conflicts(
      const Accesses& these, const Accesses& those,
      llvm::function_ref<bool(const MemoryAccess&, const MemoryAccess&, bool)> is_harmless) const {
    const auto are_harmless = [&](const Family& a, const Family& b) {
      if (is_harmless(a.envelope, b.envelope,
                      std::ranges::max(a.members) < std::ranges::min(b.members)))
        return true;
      return llvm::all_of(a.members, [&](const MemoryAccess* x) {
        check_limits();
        return llvm::all_of(b.members, [&](auto* y) { return is_harmless(*x, *y, x < y); });
      });
    };
    const Families left(these), right(those);
    return llvm::all_of(left.leaders(), [&](const MemoryAccess* a) {
      return llvm::all_of(right.leaders(), [&](const MemoryAccess* b) {
        return !(a->writes() || b->writes()) || !facts_.may_alias(a->place, b->place) ||
               are_harmless(left.of(*a), right.of(*b));
      });
    });
  }

  bool may_be_outermost(const CountedLoop& loop, const Pass& pass) const {
    const std::string index = loop.index->getNameAsString();
    const Names header = names_in_header(loop, main_);
    return !header.contains(rows_.index->getNameAsString()) && !body_.declares_any(header) &&
           !names_in_header(rows_, main_).contains(index) &&
           !names_in(pass.per_row.repeated, main_).contains(index) &&
           all_conflicts(pass.accesses, pass.accesses, [&](auto& a, auto& b, bool) {
             return keep_to_their_column(effects_.range_of(loop), a, b);
           });
  }

  // The statements of a row and of a column end up in one block.
  bool hides_names_of_row(const Pass& pass) const {
    Names names = names_in(pass.per_row.repeated, main_);
    names.insert(rows_.index->getNameAsString());
    for (const VarDecl* variable : pass.per_row.computed) names.insert(variable->getNameAsString());
    const std::optional<Block> block = Block::of(pass.columns.back(), facts_, main_);
    return !block || block->declares_any(names);
  }

  bool has_long_loop(const Stmt* code) const {
    const auto& loops = facts_.effects(*code, rows_.function()).inner_loops;
    return !llvm::all_of(loops, [](const TracedLoop& loop) { return is_short(loop.range()); });
  }

  // A reduction that remains within a column might lose its tiles. And where no array is as long as
  // the loop over rows, that counts steps of time, between which the host must be able to stop.
  bool gains(const Pass& pass) const {
    const auto keeps_its_schedule = [&](const Stmt* code) {
      if (!has_long_loop(code)) return true;
      const std::optional<CountedLoop> loop = as_movable_loop(*code, effects_, facts_);
      if (!loop) return false;
      const Verdict verdict = judge(*loop, facts_.effects(*loop), facts_.points_to);
      return verdict.obstacles.empty() && verdict.reductions.empty() && !has_long_loop(loop->body);
    };
    const auto follows_rows = [&](const MemoryAccess* access) {
      return stride_along(*access, effects_.range.symbol) != Stride::none;
    };
    return llvm::all_of(pass.per_column, keeps_its_schedule) &&
           (llvm::any_of(pass.accesses, follows_rows) || !pass.per_row.computed.empty());
  }

  // Whether its value from before the loop serves all of that.
  bool may_keep(const VarDecl& variable, const CountedLoop& loop) const {
    const AccessPath place{.kind = AccessPath::Kind::variable, .root = {&variable}};
    const auto changes_it = [&](const MemoryAccess& access) {
      return access.writes() && facts_.may_alias(access.place, place);
    };
    return rows_.constant_step == 1 && !variable.getType()->isReferenceType() &&
           is_machine_number(variable.getType()) &&
           !variable.isUsableInConstantExpressions(facts_.context) &&
           llvm::none_of(facts_.effects(loop).accesses, changes_it);
  }

  // Whether all rows may make the `earlier` accesses before the pass starts.
  bool may_precede(const Accesses& earlier, const Pass& pass) const {
    const IndexRange& columns = effects_.range_of(pass.columns[0]);
    return all_conflicts(earlier, pass.accesses, [&](auto& a, auto& b, bool is_earlier) {
      return is_earlier && are_in_one_array(a, b) && never_meet(effects_.range, a, b) &&
             (!is_within(a, columns) || keep_to_their_column(columns, a, b));
    });
  }

  // Of the statements that stay, which must also make a parallel loop.
  bool may_precede_the_passes() const {
    Statements moved;
    for (const Pass& pass : passes_) llvm::append_range(moved, pass.moved);
    const Accesses gone = accesses_by(moved, effects_);
    Accesses staying;
    Effects rest = effects_;
    rest.accesses.clear();
    for (const MemoryAccess& access : effects_.accesses) {
      if (std::ranges::binary_search(gone, &access)) continue;
      staying.push_back(&access);
      rest.accesses.push_back(access);
    }
    return is_independent(rows_, rest, facts_) &&
           llvm::all_of(passes_, [&](const Pass& pass) { return may_precede(staying, pass); });
  }

  Transformed write(bool has_rest) const {
    const auto [begin, end] = main_.extent(*rows_.loop);
    std::string before = "{ " + if_it_runs(rows_, "jitrun_rows", main_), after;
    std::vector<Replacement> edits;
    std::set<std::string> arrays;
    int kept = 0;
    for (const Pass& pass : passes_) {
      std::string stores, loads;
      for (const VarDecl* variable : pass.per_row.computed) {
        const std::string name = variable->getNameAsString();
        const std::string type = spell_type(variable->getType());
        const std::string array = fmt::format("jitrun_kept{}", kept++);
        const std::string element = fmt::format("{}[{}]", array, position_in(rows_, "jitrun_rows"));
        before +=
            fmt::format(" const auto {} = ::jitrun::empty<{}>(jitrun_rows.count);", array, type);
        stores += fmt::format("{} = {};", element, name);
        loads +=
            fmt::format(" {}{} {} = {};", variable->getType().isConstQualified() ? "const " : "",
                        type, name, element);
      }
      const std::size_t start = main_.extent(*pass.columns[0].loop).first;
      edits.push_back({start, start, stores + main_.resume(start)});
      for (const Stmt* statement : pass.moved) {
        const auto [from, to] = main_.extent(*statement);
        edits.push_back({from, to, ""});
        edits.push_back({to, to, main_.resume(to)});
      }

      for (const CountedLoop& loop : pass.columns) after += main_.copy(main_.header(loop));
      after += fmt::format("{} {{{}{}{} }}", main_.copy(main_.header(rows_)),
                           main_.copy(pass.per_row.repeated), loads, main_.copy(pass.per_column));
      for (const MemoryAccess* access : pass.accesses) {
        if (access->writes()) arrays.insert(fmt::format("'{}'", access->place.root.name()));
      }
    }
    edits.insert(edits.begin(), {begin, begin, before + main_.resume(begin)});
    if (!has_rest) edits = {{begin, end, before}};
    edits.push_back({end, end, after + " } }" + main_.resume(end)});
    return {std::move(edits), kept != 0 ? "jitrun/array.h" : "",
            fmt::format("{}: the updates of {} {}, with the inner loop outermost",
                        has_rest ? "split" : "exchanged", join(arrays),
                        has_rest ? "follow in a nest of their own" : "keep their order")};
  }

  const CountedLoop& rows_;
  const Block& body_;
  const Effects& effects_;
  LoopFacts& facts_;
  MainText& main_;
  StatementSet carrying_;  // Those that write where another row may too.
  std::vector<Pass> passes_;
};

}  // namespace

std::optional<Transformed> interchange(const CountedLoop& rows, LoopFacts& facts,
                                       const Settings& settings, MainText& main) {
  const std::optional<Block> body = Block::of(rows, facts, main);
  return body && !rows.is_prange() ? Interchanger(rows, *body, facts, main).run(settings)
                                   : std::nullopt;
}

}  // namespace jitrun::frontend
