// The tracer's reading of calls: our own functions by what they are known to do, and the user's by
// their bodies.
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>
#include <numeric>

#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = AccessPath::Kind;
using Mode = MemoryAccess::Mode;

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

// The compiler's own functions that do no more than their prototypes show: they may read and write
// what their arguments point to.
bool is_plain_builtin(const FunctionDecl& function) {
  constexpr std::string_view listed =
      "add_overflow sub_overflow mul_overflow assume assume_aligned unreachable prefetch memcpy "
      "memmove memset memcmp strlen strcmp frexp frexpf modf modff remquo remquof lgamma lgammaf";
  const Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  StringRef name = function.getName();
  return builtins.isConst(id) || builtins.isPure(id) ||
         builtins.isConstWithoutErrnoAndExceptions(id) || builtins.isConstWithoutExceptions(id) ||
         (name.consume_front("__builtin_") && is_one_of(name, listed));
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
  if (call.object != nullptr && is_ndarray(call.object->getType()) && call.callee != nullptr)
    return index_ndarray(call, expression);
  if (is_opaque(call.callee)) return call_opaque(call, expression);
  if (is_our_function(call.callee, "fail_with")) {
    effects_.may_fail = true;
    return {};
  }
  if (call.object != nullptr && is_our_class(call.object->getType(), "window"))
    return read_window(call, expression);
  if (call.callee != nullptr && call.object == nullptr && is_ours(*call.callee) &&
      (!call.callee->isImplicit() ||
       (call.callee->getBuiltinID() != 0 && is_plain_builtin(*call.callee)))) {
    if (auto result = call_library(call, expression)) return *std::move(result);
  }
  if (call.callee != nullptr && call.callee->hasBody() && !call.is_virtual &&
      !isa<CXXDestructorDecl>(call.callee)) {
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
  if (is_ndarray(expression.getType()) && expression.getNumArgs() > 1)
    return view_pointer(expression);
  if (constructor.isTrivial() || is_owning_array(expression.getType()))
    return expression.getNumArgs() == 0 ? Value{} : read(*expression.getArg(0));
  // An array must be seen to be read, for its loads to pass the stores to others.
  if (is_our_class(expression.getType(), "window"))
    read_elements(*expression.getArg(0), expression);
  const FunctionDecl* definition = constructor.getDefinition();
  enter(definition != nullptr ? *definition : constructor, own({}, frames_.size() + 1),
        {expression.getArgs(), expression.getNumArgs()}, expression);
  return {};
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
  if (name == "as_packed") return view_packed(call);
  if (is_one_of(name, "move forward") && call.arguments.size() == 1)
    return evaluate(call.arguments[0]);
  if (name == "shared" && !call.arguments.empty()) return read(*call.arguments[0]);
  const bool is_atomic = name.starts_with("atomic");
  const bool is_pure =
      takes_only_numbers(callee) && !callee.isVariadic() && !holds_pointer(expression.getType());
  if (!is_pure && !is_atomic && callee.hasBody() && name != "fail") return std::nullopt;
  if (is_atomic || is_one_of(name, "printf puts putchar malloc free")) {
    object(expression, fmt::format("it calls {}", name), is_atomic);
  }
  effects_.may_fail |= name == "fail";

  SmallVector<Polynomial> numbers, exact_numbers;
  for (const Expr* argument : call.arguments) {
    const Value value = argument->isGLValue() ? read(*argument) : evaluate(argument);
    numbers.push_back(value.number);
    exact_numbers.push_back(value.exact());
    if (!argument->getType()->isPointerType() || name == "fail") continue;
    // Those that take untyped or text pointers reach any distance; the rest, one number.
    const QualType pointee = argument->getType()->getPointeeType();
    const bool reads = pointee.isConstQualified() || name == "printf";
    const Value reached =
        pointee->isVoidType() || pointee->isCharType() ? somewhere_near(value) : value;
    if (reads) {
      record(reached.place, Mode::read, *argument);
    } else if (is_atomic) {
      const llvm::SaveAndRestore stores_no_address(effects_.observes_addresses);
      MemoryAccess* access =
          record_write({.place = reached.place, .depth = reached.depth}, Mode::atomic, *argument);
      if (access != nullptr && &expression == unused_) access->fold.op = atomic_operator(&callee);
    } else {
      record_write({.place = reached.place, .depth = reached.depth}, Mode::write, *argument);
    }
    effects_.observes_addresses |= name == "printf";
  }
  const auto extreme = extremum(&callee);
  const bool is_cheap =
      extreme || name == "fail" || is_one_of(name, cheap_math) || callee.isOverloadedOperator();
  spend(is_cheap ? 2 : cost_of_math);
  if (!is_cheap) effects_.loops_around_math = std::max(effects_.loops_around_math, loops_.size());

  Value result;
  if (is_pure && expression.getType()->isIntegerType() && !numbers.empty())
    result.number = opaque(fmt::format("{}", fmt::ptr(&callee)), exact_numbers);
  if (extreme == Operator::minimum && numbers.size() == 2) {
    result.at_most = numbers[0].known() && !numbers[0].is_invariant() ? numbers[0] : numbers[1];
  }
  return expression.isGLValue() ? own(result) : result;
}

Value Tracer::enter(const FunctionDecl& callee, Value self, ArrayRef<const Expr*> arguments,
                    const Expr& site) {
  std::vector<Value> values;
  for (const Expr* argument : arguments) values.push_back(evaluate(argument));

  const bool recurs = llvm::any_of(frames_, [&](const Frame& f) { return f.function == &callee; });
  if (recurs || steps_ > most_steps || !callee.hasBody()) {
    effects_.cost = 0;
    // Given only numbers, a recursive call can touch nothing that the call around it does not,
    // though at other subscripts: see below.
    if (!recurs || !takes_only_numbers(callee) || isa<CXXMethodDecl>(callee)) {
      lose_track(site,
                 fmt::format("the calls of '{}' cannot be followed", callee.getNameAsString()));
    }
    for (const auto& [argument, value] : llvm::zip(arguments, values)) {
      if (argument->isGLValue()) load(value, *argument);
    }
    recursive_.insert(&callee);
    return {};
  }

  const std::size_t first_access = effects_.accesses.size();
  const Expr* const outer_site = site_;
  site_ = !is_library(callee) ? nullptr : site_ != nullptr ? site_ : &site;
  frames_.push_back({&callee, std::move(self), loops_.size()});
  for (const auto& [parameter, value] : llvm::zip(callee.parameters(), values)) {
    for (const Expr* bound : variable_bounds(*parameter)) evaluate(bound);
    declare(*parameter, value);
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee)) {
    for (const CXXCtorInitializer* member : constructor->inits()) evaluate(member->getInit());
  }
  execute(callee.getBody());
  const std::vector<Value> returned = std::move(frames_.back().returned);
  frames_.pop_back();
  site_ = outer_site;

  if (recursive_.contains(&callee)) {
    for (MemoryAccess& access : llvm::drop_begin(effects_.accesses, first_access)) {
      std::ranges::fill(access.place.subscripts, Polynomial());
      access.in_one_iteration = false;
    }
  }
  if (returned.empty()) return {};
  return std::accumulate(returned.begin() + 1, returned.end(), returned[0], either);
}

}  // namespace jitrun::frontend
