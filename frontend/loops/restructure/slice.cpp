#include "frontend/loops/restructure/slice.h"

#include "frontend/source/raw_tokens.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

SmallVector<const VarDecl*> declared_by(const Stmt* statement) {
  SmallVector<const VarDecl*> variables;
  if (const auto* declaration = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declared : declaration->decls())
      variables.push_back(dyn_cast<VarDecl>(declared));
  }
  return variables;
}

Names identifiers(std::string_view text) {
  const std::string terminated(text);
  Names names;
  for (const RawToken& token : raw_tokens(terminated)) {
    if (token.is_word()) names.emplace(token.text);
  }
  return names;
}

bool is_guard(const Stmt* statement) {
  const auto* branch = dyn_cast<IfStmt>(statement);
  if (branch == nullptr || branch->getElse() != nullptr) return false;
  const Statements taken = parts_of(*branch->getThen());
  return taken.size() == 1 && isa<ContinueStmt>(taken[0]);
}

bool is_regular(const CountedLoop& loop, const IndexRange& range, LoopFacts& facts) {
  const auto* ranged = dyn_cast<CXXForRangeStmt>(loop.loop);
  return range.lowest.is_invariant() && range.highest.is_invariant() && has_plain_steps(loop) &&
         is_monotonic(loop) && (ranged == nullptr || ranged->getInit() == nullptr) &&
         facts.effects(loop).header_is_pure && find_exit(*loop.body) == nullptr &&
         facts.mutations.within(*loop.body, *loop.index) == Mutation::none;
}

}  // namespace

Statements parts_of(const Stmt& body) {
  const auto* block = dyn_cast<CompoundStmt>(&body);
  return block != nullptr ? Statements(block->body()) : Statements{&body};
}

Names names_in(ArrayRef<const Stmt*> code, MainText& main) {
  Names names;
  for (const Stmt* statement : code) names.merge(identifiers(main.text(*statement)));
  return names;
}

Names names_in_header(const CountedLoop& loop, MainText& main) {
  return identifiers(main.text(main.header(loop)));
}

std::optional<CountedLoop> as_movable_loop(const Stmt& code, const Effects& around,
                                           LoopFacts& facts) {
  if (around.traces_of(code).empty()) return std::nullopt;
  const auto loop = std::get<CountedLoop>(recognize(code, facts.mutations));
  // Its header may be evaluated where a guard would have skipped it.
  const auto is_variable = [](auto& read) { return read.kind == AccessPath::Kind::variable; };
  return is_regular(loop, around.range_of(loop), facts) &&
                 llvm::all_of(facts.effects(loop).header_reads, is_variable)
             ? std::optional(loop)
             : std::nullopt;
}

bool is_transparent(const CountedLoop& loop, LoopFacts& facts) {
  const Effects& effects = facts.effects(loop);
  const auto changes_header = [&](const MemoryAccess& access) {
    return access.writes() && llvm::any_of(effects.header_reads, [&](const AccessPath& read) {
             return facts.may_alias(read, access.place);
           });
  };
  // A copy would define it again.
  const bool has_label = has_part(loop.body, [](const Stmt& part) { return isa<LabelStmt>(part); });
  return !has_label && !effects.obstacle && !effects.needs_callers_thread &&
         !effects.is_incomplete() && !effects.may_fail && !effects.observes_addresses &&
         effects.allocation == nullptr && effects.wrong_steps.empty() &&
         is_regular(loop, effects.range, facts) && llvm::none_of(effects.accesses, changes_header);
}

bool is_independent(const CountedLoop& loop, const Effects& effects, const LoopFacts& facts) {
  const Verdict verdict = judge(loop, effects, facts.points_to);
  return verdict.obstacles.empty() && !verdict.in_order && verdict.checks.empty();
}

std::vector<const MemoryAccess*> accesses_by(ArrayRef<const Stmt*> code, const Effects& around) {
  llvm::DenseSet<const Stmt*> within;
  for (const Stmt* statement : code)
    walk(statement, [&](const Stmt& part) { return within.insert(&part).second; });
  std::vector<const MemoryAccess*> accesses;
  for (const MemoryAccess& access : around.accesses) {
    if (within.contains(access.statement)) accesses.push_back(&access);
  }
  return accesses;
}

std::string if_it_runs(const CountedLoop& loop, std::string_view axis, MainText& main) {
  const std::string start = loop.is_prange() ? "long" : loop.index->getNameAsString();
  return fmt::format("if ({} const auto {} = {}) {{", main.initializer(loop), axis,
                     main.axis(loop, loop.constant_step, start));
}

std::string position_in(const CountedLoop& loop, std::string_view axis) {
  return fmt::format("long({}) - long({}.first)", loop.index->getName().str(), axis);
}

std::optional<Block> Block::of(const CountedLoop& loop, LoopFacts& facts, MainText& main) {
  Block block;
  block.statements_ = parts_of(*loop.body);
  Names changing;
  for (const Stmt* statement : block.statements_) {
    const SmallVector<const VarDecl*> variables = declared_by(statement);
    const auto is_plain = [](const VarDecl* variable) {
      return variable != nullptr && variable->hasLocalStorage() && variable->getIdentifier();
    };
    if (!llvm::all_of(variables, is_plain)) return std::nullopt;
    if (variables.empty() && !is_guard(statement)) continue;

    const Effects& effects = facts.effects(*statement, loop.function());
    const Names& names = block.names_[statement] = names_in(statement, main);
    const auto is_constant = [&](const VarDecl* variable) {
      const QualType type = variable->getType();
      return facts.mutations.of(*variable) == Mutation::none &&
             (type->isReferenceType() || is_immutable(type.withConst(), facts.context)) &&
             !facts.points_to.is_cast_to_writable(facts.points_to.storage(*variable));
    };
    if (effects.cost != 0 && effects.inner_loops.empty() && llvm::all_of(variables, is_constant) &&
        llvm::none_of(effects.accesses, std::mem_fn(&MemoryAccess::writes)) &&
        llvm::none_of(names, [&](auto& name) { return changing.contains(name); })) {
      block.repeatable_.insert(statement);
    } else {
      for (const VarDecl* variable : variables) changing.insert(variable->getNameAsString());
    }
  }
  return block;
}

bool Block::declares_any(const Names& names) const {
  return llvm::any_of(statements_, [&](const Stmt* statement) {
    return llvm::any_of(declared_by(statement),
                        [&](auto* variable) { return names.contains(variable->getName().str()); });
  });
}

std::optional<Block::Slice> Block::slice(const Stmt* end, Names& needed) const {
  Slice slice;
  const ArrayRef earlier(statements_.begin(), llvm::find(statements_, end));
  for (const Stmt* statement : llvm::reverse(earlier)) {
    SmallVector<const VarDecl*> wanted = declared_by(statement);
    llvm::erase_if(wanted, [&](auto* v) { return !needed.contains(v->getNameAsString()); });
    if (!is_repeatable(statement)) {
      if (jumps_out(*statement)) return std::nullopt;
      llvm::append_range(slice.computed, wanted);
    } else if (!wanted.empty() || is_guard(statement)) {
      slice.repeated.insert(slice.repeated.begin(), statement);
      needed.insert(names_.at(statement).begin(), names_.at(statement).end());
    }
  }
  return slice;
}

}  // namespace jitrun::frontend
