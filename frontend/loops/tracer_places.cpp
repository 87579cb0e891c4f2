// The tracer's reading of names, and its record of what is read and written where.
#include <clang/AST/ASTLambda.h>

#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = AccessPath::Kind;

// Null stands for `this`.
const LambdaCapture* find_capture(const CXXRecordDecl& closure, const ValueDecl* variable) {
  const auto* found = llvm::find_if(closure.captures(), [&](const LambdaCapture& capture) {
    return variable == nullptr ? capture.capturesThis()
                               : capture.capturesVariable() && capture.getCapturedVar() == variable;
  });
  return found != closure.captures_end() ? found : nullptr;
}

// The object that a local's name means in `scope`: the local, or some enclosing lambda's copy.
Root as_seen_from(const DeclContext* scope, const ValueDecl& variable) {
  Root root{.variable = cast<ValueDecl>(variable.getCanonicalDecl())};
  for (; scope != nullptr && root.copied_by == nullptr; scope = scope->getParent()) {
    const auto* closure = dyn_cast<CXXRecordDecl>(scope);
    if (closure == nullptr || !closure->isLambda()) continue;
    const LambdaCapture* capture = find_capture(*closure, &variable);
    if (capture != nullptr && capture->getCaptureKind() == LCK_ByCopy) root.copied_by = closure;
  }
  return root;
}

// Whether it is `f` of `auto f = [&] {...}`, in the loop's function or in one around that. Only
// then is what the closure refers to surely what the loop knows by the same names.
bool is_made_in_sight(const AccessPath& closure) {
  const auto* variable = dyn_cast_or_null<VarDecl>(closure.root.variable);
  return closure.kind == Kind::variable && closure.root.closure.empty() && variable != nullptr &&
         variable->hasLocalStorage() && !isa<ParmVarDecl>(variable) && variable->hasInit() &&
         isa<LambdaExpr>(bare(variable->getInit())) && closure.root.members.empty();
}

}  // namespace

Value Tracer::own(Value held, std::size_t depth) {
  return {.place = {.kind = Kind::own},
          .held = std::make_shared<Value>(std::move(held)),
          .depth = depth};
}

Value Tracer::somewhere_near(Value pointer) {
  std::ranges::fill(pointer.place.subscripts, Polynomial());
  pointer.place.open_axes.clear();
  pointer.place.irregular |= !pointer.place.steppable;
  return {
      .place = std::move(pointer.place), .depth = pointer.depth, .may_change = pointer.may_change};
}

Value Tracer::member(Value whole, const FieldDecl& field) {
  AccessPath& place = whole.place;
  if (field.getType()->isReferenceType()) {
    if (place.kind != Kind::variable || !place.label()) return {};
    place.root.members.push_back(&field);
    return {.place = {.root = std::move(place.root), .behind_reference = true}};
  }
  if (place.kind == Kind::own) {
    const bool is_copy =
        whole.held && whole.held->place.kind >= Kind::variable && !field.isMutable();
    Value part =
        own(is_copy ? contents(member(*whole.held, field), field.getType()) : Value{}, whole.depth);
    part.may_change = whole.may_change;
    return part;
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
  AccessPath& place = pointer.place;
  if (!place.steppable || place.subscripts.empty()) return somewhere_near(pointer);
  place.subscripts.back() = place.subscripts.back() + distance;
  return pointer;
}

Value Tracer::contents(const Value& location, QualType type) {
  const AccessPath& place = location.place;
  if (place.kind == Kind::own) return location.held ? *location.held : Value{};
  if (place.kind == Kind::unknown || type.isVolatileQualified()) return {};
  if (type->isPointerType() || is_ndarray(type)) {
    if (place.kind != Kind::variable || !place.subscripts.empty() || place.irregular) return {};
    AccessPath target = place;
    target.kind = Kind::memory;
    target.steppable = type->isPointerType();
    if (target.steppable) target.subscripts = {0};
    return {.place = std::move(target)};
  }
  if (type->isRecordType()) return {.place = place};
  // If the loop also writes this, that is found as a dependence of its own.
  const auto label = type->isIntegralOrEnumerationType() ? place.label() : std::nullopt;
  return {.number = label ? Polynomial::invariant(*label) : Polynomial()};
}

Value Tracer::name(const DeclRefExpr& expression) {
  const ValueDecl& named = *expression.getDecl();
  if (!isa<VarDecl, BindingDecl>(named)) return own();
  const auto* variable = dyn_cast<VarDecl>(&named);
  if (variable != nullptr && variable->hasGlobalStorage())
    return global(*variable, expression, !expression.hasQualifier());
  if (in_lambda() &&
      find_capture(*cast<CXXRecordDecl>(frames_.back().function->getParent()), &named))
    return captured(&named, expression);
  if (const auto local = locals_.find(&named); local != locals_.end()) return local->second;
  if (expression.isNonOdrUse() != NOUR_None)  // A constant, which needs no capture.
    return holds_pointer(named.getType()) ? Value{} : own();
  return {.place = {.kind = Kind::variable,
                    .root = as_seen_from(&function_, named),
                    .by_name = frames_.empty() &&
                               named.getPotentiallyDecomposedVarDecl()->hasLocalStorage()}};
}

Value Tracer::global(const VarDecl& variable, const Expr& use, bool is_unqualified) {
  if (variable.getName() == "unit_stride" && is_ours(variable))
    return own();  // It is defined later.
  if (is_per_thread(variable)) {
    const std::string what = fmt::format("'{}' is thread_local", variable.getNameAsString());
    object(use, what);
    if (!effects_.needs_callers_thread) effects_.needs_callers_thread = {&use, what};
  }
  return {.place = {.kind = Kind::variable,
                    .root = {.variable = variable.getCanonicalDecl()},
                    .by_name =
                        is_unqualified && in_loop_text() && !declared_inside_.contains(&variable)}};
}

Value Tracer::self(const CXXThisExpr& expression) {
  if (in_lambda()) return captured(nullptr, expression);
  if (!frames_.empty()) return frames_.back().self;
  return {.place = {.kind = Kind::variable,
                    .root = {.self = expression.getType()->getPointeeCXXRecordDecl()}}};
}

// A variable, or with null `this`, as the lambda that is running sees it.
Value Tracer::captured(const ValueDecl* variable, const Expr& use) {
  const Value& self = frames_.back().self;
  if (self.held && self.held->closure) return self.held->closure->captures.lookup(variable);

  // The closure was made before the loop. This may be a copy of it, which could differ if mutable.
  const auto& call_operator = *cast<CXXMethodDecl>(frames_.back().function);
  const CXXRecordDecl& type = *call_operator.getParent();
  const bool is_own_copy = self.place.kind == Kind::own && self.held && call_operator.isConst();
  const AccessPath closure = is_own_copy ? self.held->place : self.place;
  record(closure, MemoryAccess::Mode::read, use);
  const auto label = closure.label();
  if (variable == nullptr || !label) return {};
  const bool by_copy = find_capture(type, variable)->getCaptureKind() == LCK_ByCopy;
  const Root root = !by_copy && is_made_in_sight(closure)
                        ? as_seen_from(type.getParent(), *variable)
                        : Root{.variable = variable, .closure = *label};
  return {.place = {.kind = Kind::variable, .root = root, .in_closure = by_copy}};
}

bool Tracer::in_lambda() const {
  return !frames_.empty() && frames_.back().function != nullptr &&
         isLambdaCallOperator(static_cast<const DeclContext*>(frames_.back().function));
}

bool Tracer::in_loop_text() const {
  if (frames_.empty()) return true;
  const std::shared_ptr<const Value>& self = frames_.back().self.held;
  return in_lambda() && self && self->closure && self->closure->in_loop_text;
}

Value Tracer::load(const Value& location, const Expr& expression) {
  record(location.place, MemoryAccess::Mode::read, expression);
  Value value = contents(location, expression.getType());
  if (location.place.kind == Kind::variable && location.place.subscripts.empty() &&
      value.number.known() && expression.getType()->isIntegerType()) {
    note_spelling(value.number, location.place, "");
  }
  return value;
}

void Tracer::note_spelling(const Polynomial& symbol, const AccessPath& place,
                           std::string_view suffix) {
  if (!effects_.spellings.contains(symbol.symbol()) && place.is_nameable() &&
      !is_pack(place.root.variable)) {
    effects_.spellings[symbol.symbol()] = place.root.spelling() + std::string(suffix);
  }
}

MemoryAccess* Tracer::record(const AccessPath& place, MemoryAccess::Mode mode,
                             const Expr& expression) {
  if (expression.getType().isVolatileQualified())
    object(expression, "it accesses something volatile");
  if (place.kind == Kind::own) return nullptr;
  spend(static_cast<int>(place.kind != Kind::variable));
  effects_.writes_unseen |=
      (place.kind == Kind::unknown && mode != MemoryAccess::Mode::read) ||
      (place.kind == Kind::variable && place.in_closure && mode == MemoryAccess::Mode::atomic);
  effects_.accesses.push_back({.place = place,
                               .mode = mode,
                               .in_one_iteration = in_one_iteration_,
                               .inner_loops = loops_,
                               .expression = site_ != nullptr ? site_ : &expression,
                               .statement = statement_});
  return &effects_.accesses.back();
}

// Even a known value can change, as a temporary or through the reference that `++p` gives.
MemoryAccess* Tracer::record_write(const Value& target, MemoryAccess::Mode mode,
                                   const Expr& expression, bool is_step) {
  const bool is_own = target.place.kind == Kind::own;
  shallowest_write_ = std::min(shallowest_write_, is_own ? target.depth : 0);
  effects_.observes_addresses |= !is_own && holds_pointer(expression.getType());
  if (const Value* known = target.held.get()) {
    const bool stays_near =
        is_step && llvm::none_of(known->place.subscripts, std::mem_fn(&Polynomial::known));
    if (known->number.known() || known->at_most.known() ||
        (known->place.kind != Kind::unknown && !stays_near)) {
      lose_track(expression, fmt::format("'{}' changes behind the compiler's back",
                                         source_text(context_, expression)));
    }
  }
  return record(target.place, mode, expression);
}

}  // namespace jitrun::frontend
