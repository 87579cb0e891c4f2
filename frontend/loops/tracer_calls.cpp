// The tracer's reading of calls: our own functions by what they are known to do, and the user's by
// their bodies.
#include <numeric>

#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = Place::Kind;
using Mode = Access::Mode;

constexpr int most_steps =
    200'000;  // Helpers that each call others twice make an exponential walk.
constexpr int cost_of_math = 30;
constexpr std::string_view cheap_math =
    "abs fabs fabsf labs llabs floor floorf ceil ceilf trunc truncf fma fmaf isnan isinf isfinite "
    "signbit copysign copysignf";

bool takes_only_numbers(const FunctionDecl& function) {
  return llvm::all_of(function.parameters(), [](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    return is_number(type.getNonReferenceType()) &&
           (!type->isReferenceType() || type.getNonReferenceType().isConstQualified());
  });
}

std::string label_of(const Place& array, std::size_t axis) {
  std::string label = fmt::format("{}/{}", fmt::ptr(array.root.variable), axis);
  for (const FieldDecl* field : array.root.members) label += fmt::format(".{}", fmt::ptr(field));
  return label;
}

}  // namespace

Value Tracer::evaluate_call(const CallExpr& expression) {
  const Call call(expression);
  if (call.is_trivial_assignment()) {
    read(*call.arguments[0]);
    Value target = evaluate(call.object);
    record_write(target, Mode::write, *call.object);
    return target;
  }
  if (call.object != nullptr && is_ndarray(call.object->getType()))
    return index_ndarray(call, expression);
  if (call.object != nullptr && is_our_class(call.object->getType(), "window"))
    return read_window(call, expression);
  if (call.callee != nullptr && call.object == nullptr && is_ours(*call.callee)) {
    if (auto result = call_library(call, expression)) return *std::move(result);
  }
  if (call.callee != nullptr && call.callee->hasBody() && !call.is_virtual) {
    return enter(*call.callee, evaluate(call.object), call.arguments, expression);
  }
  for (const Stmt* child : expression.children()) evaluate(cast<Expr>(child));
  lose_track(expression, fmt::format("it calls '{}', whose effects are unknown",
                                     source_text(context_, *expression.getCallee())));
  effects_.cost = 0;
  return {};
}

Value Tracer::evaluate_construction(const CXXConstructExpr& expression) {
  const CXXConstructorDecl& constructor = *expression.getConstructor();
  if (constructor.isTrivial())
    return expression.getNumArgs() == 0 ? Value{} : read(*expression.getArg(0));
  const FunctionDecl* definition = constructor.getDefinition();
  enter(definition != nullptr ? *definition : constructor, own(),
        {expression.getArgs(), expression.getNumArgs()}, expression);
  return {};
}

Value Tracer::index_ndarray(const Call& call, const CallExpr& expression) {
  Value view = read(*call.object);
  Place& place = view.place;
  SmallVector<Polynomial> numbers;
  for (const Expr* argument : call.arguments) numbers.push_back(evaluate(argument).number);
  if (place.kind != Kind::memory) return {};
  const std::size_t fixed = place.subscripts.size();
  const std::size_t rank = fixed + rank_of(call.object->getType());

  if (is_our_function(call.callee, "shape")) {
    const auto axis = numbers[0].constant();
    return {.number = axis ? Polynomial::extent(label_of(place, fixed + *axis)) : Polynomial()};
  }
  if (is_our_function(call.callee, "size")) {
    Polynomial size = 1;
    for (std::size_t k = fixed; k < rank; ++k) size = size * Polynomial::extent(label_of(place, k));
    return {.number = size};
  }
  place.steppable = rank == 1 && unit_stride_;
  if (!isa<CXXOperatorCallExpr>(expression) && numbers.empty()) {  // data()
    place.flat = fixed == 0 && !place.steppable;
    place.steppable |= place.flat;
    numbers.assign(place.flat ? 1 : rank - fixed, 0);
  }
  if (place.irregular) std::ranges::fill(numbers, Polynomial());
  llvm::append_range(place.subscripts, numbers);
  return view;
}

// Nothing writes what a window shows, so its reads are no dependence.
Value Tracer::read_window(const Call& call, const CallExpr& expression) {
  read(*call.object);
  WindowRead use{{}, loops_, site_ != nullptr ? site_ : &expression};
  for (const Expr* argument : call.arguments) use.offsets.push_back(evaluate(argument).number);
  effects_.window_reads.push_back(std::move(use));
  spend(1);
  return {};
}

std::optional<Value> Tracer::call_library(const Call& call, const CallExpr& expression) {
  const FunctionDecl& callee = *call.callee;
  const std::string name = callee.getNameAsString();
  if (is_one_of(name, "move forward as_packed") && call.arguments.size() == 1)
    return evaluate(call.arguments[0]);
  const bool is_atomic = name.starts_with("atomic");
  const bool is_pure =
      takes_only_numbers(callee) && !callee.isVariadic() && !holds_pointer(expression.getType());
  if (!is_pure && !is_atomic && callee.hasBody() && name != "fail") return std::nullopt;
  if (is_atomic || is_one_of(name, "printf puts putchar malloc free")) {
    doubt(expression, fmt::format("it calls {}", name));
  }

  SmallVector<Polynomial> numbers;
  for (const Expr* argument : call.arguments) {
    const Value value = argument->isGLValue() ? read(*argument) : evaluate(argument);
    numbers.push_back(value.number);
    if (!argument->getType()->isPointerType() || name == "fail") continue;
    // Those that take untyped or text pointers reach any distance; the rest, one number.
    const QualType pointee = argument->getType()->getPointeeType();
    const bool reads = pointee.isConstQualified() || callee.isVariadic();
    const Value reached =
        pointee->isVoidType() || pointee->isCharType() ? somewhere_near(value) : value;
    record(reached.place, is_atomic ? Mode::atomic : reads ? Mode::read : Mode::write, *argument);
  }
  const auto extreme = extremum(&callee);
  spend(extreme || name == "fail" || is_one_of(name, cheap_math) || callee.isOverloadedOperator()
            ? 2
            : cost_of_math);

  Value result;
  if (is_pure && expression.getType()->isIntegerType() && !numbers.empty())
    result.number = opaque(name, numbers);
  if (extreme == Operator::minimum && numbers.size() == 2) {
    result.at_most = numbers[0].known() && !numbers[0].is_invariant() ? numbers[0] : numbers[1];
  }
  return expression.isGLValue() ? own(result) : result;
}

Value Tracer::enter(const FunctionDecl& callee, Value self, ArrayRef<const Expr*> arguments,
                    const Expr& site) {
  SmallVector<Value> values;
  for (const Expr* argument : arguments) values.push_back(evaluate(argument));

  // A closure's captures are looked up in its maker's variables, which a later call replaces.
  const FunctionDecl* maker = makers_.lookup(callee.getParent());
  if (maker != nullptr &&
      llvm::none_of(frames_, [&](const Frame& f) { return f.function == maker; })) {
    lose_track(site, "it calls a lambda that a helper returned");
  }
  const bool recurs = llvm::any_of(frames_, [&](const Frame& f) { return f.function == &callee; });
  if (recurs || steps_ > most_steps || !callee.hasBody()) {
    effects_.cost = 0;
    // Given only numbers, a recursive call can touch nothing that the call around it does not,
    // though at other subscripts: see below.
    if (!recurs || !takes_only_numbers(callee) || isa<CXXMethodDecl>(callee)) {
      lose_track(site,
                 fmt::format("the calls of '{}' cannot be followed", callee.getNameAsString()));
    }
    recursive_.insert(&callee);
    return {};
  }

  const std::size_t first_access = effects_.accesses.size();
  const Expr* const outer_site = site_;
  site_ = !is_ours(callee) ? nullptr : site_ != nullptr ? site_ : &site;
  for (const auto& [parameter, value] : llvm::zip(callee.parameters(), values))
    declare(*parameter, value);
  frames_.push_back({&callee, std::move(self)});
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee)) {
    for (const CXXCtorInitializer* member : constructor->inits()) evaluate(member->getInit());
  }
  execute(callee.getBody());
  const std::vector<Value> returned = std::move(frames_.back().returned);
  frames_.pop_back();
  site_ = outer_site;

  if (recursive_.contains(&callee)) {
    for (Access& access : llvm::drop_begin(effects_.accesses, first_access)) {
      std::ranges::fill(access.place.subscripts, Polynomial());
    }
  }
  if (returned.empty()) return {};
  return std::accumulate(returned.begin() + 1, returned.end(), returned[0], either);
}

}  // namespace jitrun::frontend
