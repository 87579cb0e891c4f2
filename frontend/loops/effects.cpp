// The tracer's reading of statements. execute() is the list of those that it understands.
#include "frontend/loops/effects.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/isolation.h"
#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// A long step may stop short of the bound.
void end_at_last_value(IndexRange& range, int direction) {
  const auto length = (range.highest - range.lowest).constant();
  const auto stride = range.stride.constant();
  if (!length || !stride || *length < 0 || *stride <= 0) return;
  Polynomial& end = direction > 0 ? range.highest : range.lowest;
  end = end - (*length % *stride * direction);
}

// Whether the index lands exactly on `end`, and so stops there at the latest, before it can wrap.
bool lands_on(const CountedLoop& loop, const Polynomial& first, const Polynomial& end) {
  const auto length = ((end - first) * loop.direction).constant();
  return length && *length >= 0 && *length <= INT32_MAX && loop.constant_step != 0 &&
         *length % loop.constant_step == 0 && !loop.inclusive &&
         ASTContext::hasSameUnqualifiedType(loop.bound->getType(), loop.index->getType());
}

}  // namespace

bool Effects::is_incomplete() const {
  const auto is_unknown = [](const MemoryAccess& a) {
    return a.place.kind == AccessPath::Kind::unknown;
  };
  return writes_unseen || llvm::any_of(accesses, is_unknown);
}

std::vector<const TracedLoop*> Effects::traces_of(const Stmt& loop) const {
  std::vector<const TracedLoop*> traces;
  for (const TracedLoop& trace : inner_loops) {
    if (trace.loop == &loop) traces.push_back(&trace);
  }
  return traces;
}

Effects effects_of(const CountedLoop& loop, Mutations& mutations, bool unit_stride) {
  return Tracer(loop.function(), mutations, unit_stride).trace(loop);
}

Effects effects_of(const Stmt& code, const FunctionDecl& function, Mutations& mutations) {
  return Tracer(function, mutations, false).trace(code);
}

Effects Tracer::trace(const CountedLoop& loop) && {
  is_proving_ = !loop.is_prange();
  effects_.range = enter_loop(loop, true);
  effects_.header_is_pure =
      !effects_.obstacle && llvm::none_of(effects_.accesses, std::mem_fn(&MemoryAccess::writes));
  for (MemoryAccess& access : effects_.accesses) {
    access.in_header = true;
    effects_.header_reads.push_back(access.place);
  }
  if (loop.is_prange()) {  // Its header runs once, before the loop, as written.
    effects_ = {.range = effects_.range,
                .header_is_pure = effects_.header_is_pure,
                .header_reads = std::move(effects_.header_reads),
                .spellings = std::move(effects_.spellings)};
  }
  execute(loop.body);
  return std::move(effects_);
}

Effects Tracer::trace(const Stmt& code) && {
  indices_ = 1;
  execute(&code);
  return std::move(effects_);
}

IndexRange Tracer::enter_loop(const CountedLoop& loop, bool is_outermost) {
  if (loop.is_prange() && loop.bound == nullptr) load(evaluate(loop.range), *loop.range);
  const Value first = loop.first != nullptr ? evaluate(loop.first) : Value{.number = 0};
  if (is_outermost) {  // The start is evaluated before any iteration, so its reads are no
                       // dependence.
    for (const MemoryAccess& access : effects_.accesses)
      effects_.header_reads.push_back(access.place);
    std::erase_if(effects_.accesses, [](const MemoryAccess& access) { return !access.writes(); });
  }
  const Value bound = evaluate(loop.bound);
  const Polynomial step = loop.step != nullptr ? evaluate(loop.step).number : 1;

  const Polynomial index = Polynomial::index(indices_++);
  IndexRange range{index.symbol(), {}, {}, 1};
  const int gap = loop.inclusive ? 0 : 1;
  const QualType type = loop.index->getType().getNonReferenceType();
  // The outermost loop is checked for this when it starts. Of another, only the test still holds.
  const Polynomial end = bound.number.known() || loop.direction < 0 ? bound.number : bound.at_most;
  const bool is_steady = is_outermost || is_monotonic(loop) || lands_on(loop, first.number, end) ||
                         defer_test_of_step(loop);
  if (loop.direction > 0) {
    if (is_steady) {
      range.lowest = first.number;
    } else if (type->isUnsignedIntegerType() || loop.bound->getType()->isUnsignedIntegerType()) {
      range.lowest = 0;
    }
    range.highest = end - gap;
  } else if (loop.direction < 0) {
    range.lowest = end + gap;
    range.highest = is_steady ? first.number : Polynomial();
  }
  if (is_steady && loop.direction != 0 && step.is_invariant()) {
    range.stride = step * (loop.subtracts_step ? -loop.direction : loop.direction);
    end_at_last_value(range, loop.direction);
  }
  const bool is_the_index = mutations_.within(*loop.body, *loop.index) == Mutation::none &&
                            type->isIntegerType() && context_.getTypeSize(type) >= 32;
  locals_[loop.index] = own({.number = is_the_index ? index : Polynomial()}, frames_.size());
  if (loop.is_prange() && (!type->isArithmeticType() || loop.index->hasAttr<CleanupAttr>()))
    lose_track(*loop.loop, "the index of a prange is more than a number");
  return range;
}

// If a signed step is an outer variable, its sign can be tested when the outermost loop starts.
bool Tracer::defer_test_of_step(const CountedLoop& loop) {
  const auto* step = dyn_cast_or_null<VarDecl>(named_variable(loop.step));
  if (!is_proving_ || !frames_.empty() || may_wrap(loop) || step == nullptr ||
      !step->hasLocalStorage() || !step->getType()->isSignedIntegerType() ||
      locals_.contains(step) || is_pack(step) ||
      context_.getTypeSize(step->getType()) > context_.getTypeSize(loop.index->getType())) {
    return false;
  }
  const bool must_be_positive = loop.subtracts_step == (loop.direction < 0);
  effects_.wrong_steps.insert(
      fmt::format("{} {} 0", step->getNameAsString(), must_be_positive ? "<=" : ">="));
  return true;
}

void Tracer::execute(const Stmt* code) {
  if (code == nullptr) return;
  const llvm::SaveAndRestore statement(statement_, frames_.empty() ? code : statement_);
  if (const auto* expression = dyn_cast<Expr>(code)) return discard(expression);
  if (is_loop(*code)) return execute_loop(*code);
  if (const auto* branch = dyn_cast<IfStmt>(code)) return execute_branch(*branch);
  if (const auto* declarations = dyn_cast<DeclStmt>(code)) {
    for (const Decl* declared : declarations->decls()) execute_declaration(*declared, *code);
    return;
  }
  if (const auto* exit = dyn_cast<ReturnStmt>(code); exit != nullptr && !frames_.empty()) {
    Value value = evaluate(exit->getRetValue());
    // The caller is outside the loops here, where their indices mean nothing.
    if (loops_.size() > frames_.back().outer_loops) value = somewhere_near(value);
    frames_.back().returned.push_back(std::move(value));
    return;
  }
  if (isa<GotoStmt>(code)) {
    object(*code, "it has a goto");
  } else if (!isa<CompoundStmt, NullStmt, AttributedStmt, LabelStmt, SwitchStmt, SwitchCase,
                  BreakStmt, ContinueStmt, ReturnStmt>(code)) {
    lose_track(*code, isa<AsmStmt>(code)
                          ? "it has inline assembly"
                          : fmt::format("it has '{}'", source_text(context_, *code)));
  }
  for (const Stmt* child : code->children()) execute(child);
}

void Tracer::execute_declaration(const Decl& declared, const Stmt& statement) {
  for (const Expr* bound : variable_bounds(declared)) evaluate(bound);
  if (const auto* introduced = dyn_cast<BaseUsingDecl>(&declared)) {
    for (const UsingShadowDecl* shadow : introduced->shadows())
      declared_inside_.insert(shadow->getTargetDecl());
  }
  const auto* variable = dyn_cast<VarDecl>(&declared);
  if (variable == nullptr) return;
  const std::string name = variable->getNameAsString();
  if (variable->hasGlobalStorage()) {
    declared_inside_.insert(variable);
    if (!variable->hasInit() || variable->hasConstantInitialization()) return;
    object(statement,
           fmt::format("the static '{}' takes its value from the first iteration", name));
    evaluate(variable->getInit());
    return;
  }
  if (variable->needsDestruction(context_) != QualType::DK_none &&
      !only_frees_arrays(variable->getType()))
    lose_track(statement, fmt::format("'{}' has a destructor", name));
  if (variable->hasAttr<CleanupAttr>()) {
    lose_track(statement, fmt::format("'{}' has a cleanup function", name));
    effects_.cleanup = &statement;
  }
  declare(*variable, evaluate(variable->getInit()));
}

void Tracer::execute_branch(const IfStmt& branch) {
  execute(branch.getInit());
  execute(branch.getConditionVariableDeclStmt());
  bool picks_one = false;
  if (const auto* test = dyn_cast_or_null<BinaryOperator>(branch.getCond());
      test != nullptr && test->getOpcode() == BO_EQ && test->getLHS()->getType()->isIntegerType()) {
    const Polynomial left = evaluate(test->getLHS()).number;
    const Polynomial gap = left - evaluate(test->getRHS()).number;
    picks_one = gap.coefficient(effects_.range.symbol).constant().value_or(0) != 0 &&
                gap.with(effects_.range.symbol, 0).is_invariant();
    spend(1);
  } else {
    evaluate(branch.getCond());
  }
  const bool outer = std::exchange(in_one_iteration_, in_one_iteration_ || picks_one);
  execute(branch.getThen());
  in_one_iteration_ = outer;
  execute(branch.getElse());
}

void Tracer::execute_loop(const Stmt& code) {
  const int before = std::exchange(effects_.cost, 1);
  const auto recognized = recognize(code, mutations_);
  std::optional<std::int64_t> trips;
  if (const auto* loop = std::get_if<CountedLoop>(&recognized)) {
    if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&code)) execute(ranged->getInit());
    loops_.push_back(enter_loop(*loop, false));
    effects_.inner_loops.push_back({&code, loops_});
    trips = (loops_.back().highest - loops_.back().lowest + 1).constant();
    execute(loop->body);
    loops_.pop_back();
  } else {
    for (const Stmt* child : code.children()) execute(child);
  }
  const std::int64_t spent =
      std::int64_t{effects_.cost} * std::clamp<std::int64_t>(trips.value_or(0), 0, 1 << 20);
  effects_.cost = spent == 0 ? 0 : before;
  spend(static_cast<int>(std::min<std::int64_t>(spent, 1 << 20)));
}

void Tracer::declare(const VarDecl& variable, Value value) {
  if (!variable.getType()->isReferenceType()) {
    const Mutation mutation = value.closure ? Mutation::none : mutations_.of(variable);
    const bool stays_near = mutation == Mutation::stepped && variable.getType()->isPointerType();
    value = own(mutation == Mutation::none ? value
                : stays_near               ? somewhere_near(value)
                                           : Value{},
                frames_.size());
    value.may_change = !value.held->is_known() && !value.held->closure;
  }
  locals_[&variable] = std::move(value);
  effects_.locals.insert(&variable);
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* binding : parts->flat_bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar())
        declare(*holder, evaluate(holder->getInit()));
      Value part = evaluate(binding->getBinding());
      locals_[binding] =
          part.place.kind == AccessPath::Kind::own ? own({}, part.depth) : std::move(part);
    }
  }
}

void Tracer::discard(const Expr* expression) {
  expression = expression->IgnoreParens();
  const auto* conversion = dyn_cast<CastExpr>(expression);
  const auto* binary = dyn_cast<BinaryOperator>(expression);
  if (const auto* full = dyn_cast<FullExpr>(expression)) {
    discard(full->getSubExpr());
  } else if (conversion != nullptr && conversion->getCastKind() == CK_ToVoid) {
    discard(conversion->getSubExpr());
  } else if (binary != nullptr && binary->isCommaOp()) {
    discard(binary->getLHS());
    discard(binary->getRHS());
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    evaluate(choice->getCond());
    discard(choice->getTrueExpr());
    discard(choice->getFalseExpr());
  } else if (const auto assignment = as_assignment(*expression, context_)) {
    assign(*assignment, *expression, true);
  } else {
    const llvm::SaveAndRestore unused(unused_, expression);
    evaluate(expression);
  }
}

void Tracer::object(const Stmt& where, std::string what, bool is_atomic) {
  effects_.has_side_effects |= !is_atomic;
  if (!effects_.obstacle) effects_.obstacle = {site_ != nullptr ? site_ : &where, std::move(what)};
}

void Tracer::lose_track(const Stmt& where, std::string what) {
  if (!effects_.untraced) effects_.untraced = {site_ != nullptr ? site_ : &where, what};
  object(where, std::move(what));
  effects_.writes_unseen = effects_.observes_addresses = true;
  shallowest_write_ = 0;
}

void Tracer::spend(int operations) {
  check_limits();
  if (effects_.cost != 0) effects_.cost = std::min(effects_.cost + operations, 1 << 20);
}

}  // namespace jitrun::frontend
