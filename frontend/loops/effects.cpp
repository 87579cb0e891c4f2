#include "frontend/loops/effects.h"

#include "frontend/isolation.h"
#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {

using namespace clang;
using Kind = Place::Kind;

std::string Root::name() const {
  std::vector<std::string> parts;
  if (variable != nullptr) parts.push_back(variable->getNameAsString());
  for (const FieldDecl* field : members) {
    if (!field->getName().empty()) parts.push_back(field->getNameAsString());
  }
  return parts.empty() ? "*this" : join(parts, ".");
}

QualType Root::type() const {
  if (!members.empty()) return members.back()->getType();
  return variable != nullptr ? variable->getType().getNonReferenceType()
                             : QualType(self->getASTContext().getCanonicalTagType(self));
}

bool Root::overlaps(const Root& other) const {
  if (!same_object(other)) return false;
  const auto [mine, theirs] = std::ranges::mismatch(members, other.members);
  return mine == members.end() || theirs == other.members.end() || (*mine)->getParent()->isUnion();
}

Effects effects_of(const CountedLoop& loop, Mutations& mutations, bool unit_stride) {
  return Tracer(loop.index->getASTContext(), mutations, unit_stride).trace(loop);
}

Effects effects_of(const Stmt& code, const ASTContext& context, Mutations& mutations) {
  return Tracer(context, mutations, false).trace(code);
}

Effects Tracer::trace(const CountedLoop& loop) && {
  effects_.range = enter_loop(loop);
  effects_.header_is_pure =
      !effects_.doubt && llvm::none_of(effects_.accesses, std::mem_fn(&Access::writes));
  if (loop.is_prange())
    effects_ = {.range = effects_.range,
                .accesses = {},
                .doubt = {},
                .header_is_pure = effects_.header_is_pure};
  execute(loop.body);
  return std::move(effects_);
}

Effects Tracer::trace(const Stmt& code) && {
  execute(&code);
  return std::move(effects_);
}

IndexRange Tracer::enter_loop(const CountedLoop& loop) {
  const bool outermost = indices_ == 0;
  if (loop.is_prange() && loop.bound == nullptr) load(evaluate(loop.range), *loop.range);
  const Value first = loop.first != nullptr ? evaluate(loop.first) : Value{.number = 0};
  // The start is evaluated once, before any iteration, so what it reads is no dependence.
  if (outermost) std::erase_if(effects_.accesses, [](const Access& a) { return !a.writes(); });
  const Value bound = evaluate(loop.bound);
  const Polynomial step = loop.step != nullptr ? evaluate(loop.step).number : 1;

  const Polynomial index = Polynomial::index(indices_++);
  IndexRange range{index.symbol(), {}, {}, 1};
  const int gap = loop.inclusive ? 0 : 1;
  if (loop.direction > 0) {
    range.lowest = first.number;
    range.highest = (bound.number.known() ? bound.number : bound.at_most) - gap;
  } else if (loop.direction < 0) {
    range.lowest = bound.number + gap;
    range.highest = first.number;
  }
  if (loop.direction != 0 && step.is_invariant()) {
    range.stride = step * (loop.subtracts_step ? -loop.direction : loop.direction);
  }
  const bool steady = mutations_.within(*loop.body, *loop.index) == Mutation::none &&
                      loop.index->getType().getNonReferenceType()->isIntegerType();
  locals_[loop.index] = own({.number = steady ? index : Polynomial()});
  return range;
}

void Tracer::execute(const Stmt* code) {
  if (code == nullptr) return;
  if (const auto* expression = dyn_cast<Expr>(code)) return discard(expression);
  if (is_loop(*code)) return execute_loop(*code);
  if (const auto* declarations = dyn_cast<DeclStmt>(code)) {
    for (const Decl* declared : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (variable == nullptr) continue;
      if (variable->hasGlobalStorage()) born_inside_.insert(variable);
      if (variable->needsDestruction(context_) != QualType::DK_none) {
        lose_track(*code, fmt::format("'{}' has a destructor", variable->getNameAsString()));
      }
      if (variable->hasLocalStorage()) declare(*variable, evaluate(variable->getInit()));
    }
    return;
  }
  if (const auto* exit = dyn_cast<ReturnStmt>(code); exit != nullptr && !frames_.empty()) {
    Value value = evaluate(exit->getRetValue());
    frames_.back().returned.push_back(std::move(value));
    return;
  }
  if (isa<GotoStmt, IndirectGotoStmt>(code)) doubt(*code, "it has a goto");
  if (isa<AsmStmt>(code)) {
    lose_track(*code, "it has inline assembly");
  }
  for (const Stmt* child : code->children()) execute(child);
}

void Tracer::execute_loop(const Stmt& code) {
  const int before = std::exchange(effects_.cost, 1);
  const auto recognized = recognize(code, mutations_);
  std::optional<std::int64_t> trips;
  if (const auto* loop = std::get_if<CountedLoop>(&recognized)) {
    if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&code)) execute(ranged->getInit());
    indices_ = std::max(indices_, 1);
    loops_.push_back(enter_loop(*loop));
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
    const Mutation mutation = mutations_.of(variable);
    const bool stays_near = mutation == Mutation::stepped && variable.getType()->isPointerType();
    value = own(mutation == Mutation::none ? value : stays_near ? somewhere_near(value) : Value{});
  }
  locals_[&variable] = std::move(value);
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* binding : parts->bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar())
        declare(*holder, evaluate(holder->getInit()));
      Value part = evaluate(binding->getBinding());
      locals_[binding] = part.place.kind == Kind::own ? own() : std::move(part);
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
    evaluate(expression);
  }
}

Value Tracer::own(Value held) {
  return {.place = {.kind = Kind::own}, .held = std::make_shared<Value>(std::move(held))};
}

Value Tracer::somewhere_near(Value pointer) {
  std::ranges::fill(pointer.place.subscripts, Polynomial());
  pointer.place.irregular |= !pointer.place.steppable;
  pointer.held = nullptr;
  return pointer;
}

Value Tracer::name(const DeclRefExpr& expression) {
  const ValueDecl& named = *expression.getDecl();
  if (!isa<VarDecl, BindingDecl>(named)) return own();
  if (expression.refersToEnclosingVariableOrCapture() && !frames_.empty() &&
      !born_inside_.contains(cast<Decl>(frames_.back().function->getParent()))) {
    return captured(named);
  }
  if (const auto local = locals_.find(&named); local != locals_.end()) return local->second;
  const auto* variable = dyn_cast<VarDecl>(&named);
  const bool in_loop_text = llvm::all_of(frames_, [&](const Frame& frame) {
    return born_inside_.contains(cast<Decl>(frame.function->getParent()));
  });
  const bool global = variable != nullptr && variable->hasGlobalStorage();
  return {.place = {.kind = Kind::variable,
                    .root = {.variable = cast<ValueDecl>(named.getCanonicalDecl()), .members = {}},
                    .by_name = !global || (in_loop_text && !expression.hasQualifier() &&
                                           !born_inside_.contains(&named))}};
}

// A variable as a closure that was made before the loop sees it.
Value Tracer::captured(const ValueDecl& variable) {
  const auto* closure = dyn_cast<CXXRecordDecl>(frames_.back().function->getParent());
  llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
  FieldDecl* self = nullptr;
  if (closure != nullptr) closure->getCaptureFields(fields, self);
  const FieldDecl* field = fields.lookup(&variable);
  if (field != nullptr && !field->getType()->isReferenceType()) {
    Value copy = member(frames_.back().self, *field);
    copy.place.by_name = false;
    return copy;
  }
  return {.place = {.kind = Kind::variable, .root = {.variable = &variable, .members = {}}}};
}

Value Tracer::member(Value whole, const FieldDecl& field) {
  if (field.getType()->isReferenceType()) return {};
  Place& place = whole.place;
  if (place.kind == Kind::own) {
    const bool is_copy = whole.held && whole.held->place.kind >= Kind::variable;
    return own(is_copy ? contents(member(*whole.held, field), field.getType()) : Value{});
  }
  place.steppable = false;
  if (place.kind == Kind::variable && !place.irregular) {
    place.root.members.push_back(&field);
  } else {
    // Neighbouring bit-fields share their bytes, as a union's members do.
    const bool shares = field.getParent()->isUnion() || field.isBitField() || place.irregular;
    place.subscripts.push_back(shares ? Polynomial() : Polynomial(field.getFieldIndex()));
    place.irregular |= shares;
  }
  return whole;
}

Value Tracer::offset(Value pointer, const Polynomial& distance) {
  if (distance == 0) return pointer;
  Place& place = pointer.place;
  if (!place.steppable || place.subscripts.empty()) return somewhere_near(pointer);
  place.subscripts.back() = place.subscripts.back() + distance;
  return pointer;
}

Value Tracer::contents(const Value& location, QualType type) {
  const Place& place = location.place;
  if (place.kind == Kind::own) return location.held ? *location.held : Value{};
  if (place.kind == Kind::unknown || type.isVolatileQualified()) return {};
  if (type->isPointerType() || is_ndarray(type)) {
    if (place.kind != Kind::variable || !place.subscripts.empty() || place.irregular) return {};
    Place target{.kind = Kind::memory, .root = place.root, .by_name = place.by_name};
    if (type->isPointerType()) target.subscripts = {0};
    target.steppable = type->isPointerType();
    return {.place = std::move(target)};
  }
  if (type->isRecordType()) return {.place = place};
  if (!type->isIntegralOrEnumerationType()) return {};
  // If the loop also writes this, that is found as a dependence of its own.
  std::string label = fmt::format("{}{}{}", fmt::ptr(place.root.variable),
                                  static_cast<int>(place.kind), place.flat);
  for (const FieldDecl* field : place.root.members) label += fmt::format(".{}", fmt::ptr(field));
  return {.number = place.irregular && place.kind == Kind::memory
                        ? Polynomial()
                        : opaque(label, place.subscripts)};
}

Value Tracer::load(const Value& location, const Expr& expression) {
  record(location.place, Access::Mode::read, expression);
  return contents(location, expression.getType());
}

Access* Tracer::record(const Place& place, Access::Mode mode, const Expr& expression) {
  if (expression.getType().isVolatileQualified())
    doubt(expression, "it accesses something volatile");
  if (place.kind == Kind::own) return nullptr;
  spend(static_cast<int>(place.kind != Kind::variable));
  effects_.writes_unseen |= place.kind == Kind::unknown && mode != Access::Mode::read;
  effects_.accesses.push_back({.place = place,
                               .mode = mode,
                               .inner_loops = loops_,
                               .expression = site_ != nullptr ? site_ : &expression});
  return &effects_.accesses.back();
}

void Tracer::doubt(const Stmt& where, std::string what) {
  if (!effects_.doubt) effects_.doubt = {site_ != nullptr ? site_ : &where, std::move(what)};
}

void Tracer::lose_track(const Stmt& where, std::string what) {
  if (!effects_.lost_track) effects_.lost_track = {site_ != nullptr ? site_ : &where, what};
  doubt(where, std::move(what));
  effects_.writes_unseen = true;
}

// Through const_cast, a mutable member or a temporary, even a known value can change.
Access* Tracer::record_write(const Value& target, Access::Mode mode, const Expr& expression) {
  const bool steps_pointer =
      mode == Access::Mode::update && expression.getType()->isPointerType() && target.held &&
      llvm::none_of(target.held->place.subscripts, std::mem_fn(&Polynomial::known));
  if (target.held && !steps_pointer &&
      (target.held->number.known() || target.held->place.kind >= Kind::variable)) {
    lose_track(expression, fmt::format("'{}' changes behind the compiler's back",
                                       source_text(context_, expression)));
  }
  return record(target.place, mode, expression);
}

void Tracer::spend(int operations) {
  check_limits();
  if (effects_.cost != 0) effects_.cost = std::min(effects_.cost + operations, 1 << 20);
}

}  // namespace jitrun::frontend
