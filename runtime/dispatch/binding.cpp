#include "runtime/dispatch/binding.h"

#include <algorithm>
#include <map>

#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

using Kind = Parameter::Kind;
using ArgKind = Access::ArgKind;

std::string prototype(std::string_view function, const Signature& signature) {
  std::vector<std::string> parts;
  for (const ParameterInfo& param : signature) parts.push_back(param.type + " " + param.name);
  return fmt::format("{}({})", function, join(parts));
}

bool is_wider(ElementType a, ElementType b) {
  return std::pair(family(a.dtype), a.size) > std::pair(family(b.dtype), b.size);
}

class Binder {
 public:
  Binder(std::string_view function, const Signature& signature, std::span<const Arg> args)
      : function_(function), bound_(signature), args_(args) {
    check_count(function, signature, args.size());
    bound_.resize(args.size());
  }

  Signature run() && {
    // Arrays cannot convert, so they decide a template parameter, and scalars follow.
    for (std::size_t k = 0; k < args_.size(); ++k) bind_kind(k);
    for (std::size_t k = 0; k < args_.size(); ++k) {
      if (bound_[k].kind != Kind::value) bind_array(k);
    }
    for (std::size_t k = 0; k < args_.size(); ++k) {
      if (bound_[k].kind == Kind::value) propose_scalar(k);
    }
    for (std::size_t k = 0; k < args_.size(); ++k) {
      if (bound_[k].kind == Kind::value) bind_scalar(k);
    }
    return std::move(bound_);
  }

 private:
  struct Deduction {
    ElementType type;
    std::optional<std::size_t> by_array;
  };

  [[noreturn]] void refuse(std::size_t k, std::string_view remedy) const {
    refuse_argument(function_, bound_[k], args_[k],
                    fmt::format("the parameter is {}. {}", bound_[k].type, remedy));
  }

  void bind_kind(std::size_t k) {
    ParameterInfo& param = bound_[k];
    const ArgKind given = Access::kind(args_[k]);
    if (param.kind == Kind::any) {
      param.kind = given == ArgKind::value   ? Kind::value
                   : given == ArgKind::array ? Kind::array
                                             : Kind::pointer;
    }
    if (param.kind == Kind::value && given != ArgKind::value) refuse(k, "Pass a single value.");
    if (param.kind == Kind::array && given != ArgKind::array) refuse(k, "Pass an array.");
    if (param.kind == Kind::pointer && given == ArgKind::value) refuse(k, "Pass an array.");
  }

  void bind_array(std::size_t k) {
    ParameterInfo& param = bound_[k];
    if (Access::kind(args_[k]) == ArgKind::null) return;
    const View& view = Access::view(args_[k]);
    const bool is_open = !param.element;
    const bool is_void = param.element && param.element->size == 0;
    if (!is_open && !is_void && !is_same_type(view.type(), *param.element)) {
      refuse(k, fmt::format("Pass {} data.", describe(*param.element)));
    }
    if (param.kind == Kind::array) {
      const int rank = param.rank.value_or(std::max(view.rank(), 1));
      if (view.rank() != rank) {
        refuse(k, fmt::format("Pass an array of {} dimension{}.", rank, rank == 1 ? "" : "s"));
      }
      param.rank = rank;
    }
    if (view.read_only() && !param.read_only && !is_open) {
      refuse(k, "The argument is read-only: pass writable data, or make the element type const.");
    }
    if (!is_open) return;
    param.element = view.type();
    param.read_only |= view.read_only();
    if (param.variable < 0) return;
    const Deduction& first = deduced_.try_emplace(param.variable, view.type(), k).first->second;
    if (first.type != view.type()) {
      refuse(k, fmt::format("Argument '{}' makes that {}, so pass {} data.",
                            bound_[first.by_array.value_or(k)].name, describe(first.type),
                            describe(first.type)));
    }
  }

  void propose_scalar(std::size_t k) {
    if (bound_[k].element || bound_[k].variable < 0) return;
    const ElementType given = Access::type(args_[k]);
    Deduction& so_far = deduced_.try_emplace(bound_[k].variable, given, std::nullopt).first->second;
    if (!so_far.by_array && is_wider(given, so_far.type)) so_far.type = given;
  }

  void bind_scalar(std::size_t k) {
    ParameterInfo& param = bound_[k];
    const ElementType given = Access::type(args_[k]);
    const ElementType wanted = param.element.value_or(
        param.variable >= 0 && !param.element ? deduced_.at(param.variable).type : given);
    param.element = wanted;
    if (!may_convert(given, wanted)) {
      refuse(k, fmt::format("Pass {}.", family(wanted.dtype) == Family::integer
                                            ? "an integer"
                                            : "a " + describe(wanted)));
    }
  }

  std::string_view function_;
  Signature bound_;
  std::span<const Arg> args_;
  std::map<int, Deduction> deduced_;
};

// Lower is better: exact scalars first, then fewer open types.
int cost(const Signature& written, const Signature& bound, std::span<const Arg> args) {
  int total = 0;
  for (std::size_t k = 0; k < bound.size(); ++k) {
    if (!written[k].element) total += 1;
    if (bound[k].kind != Kind::value) continue;
    const ElementType given = Access::type(args[k]);
    const ElementType wanted = bound[k].element.value_or(given);
    if (given != wanted) total += family(given.dtype) == family(wanted.dtype) ? 1000 : 2000;
    if (given.size > wanted.size) total += 500;
  }
  return total;
}

}  // namespace

void check_count(std::string_view function, const Signature& signature, std::size_t count) {
  if (count > signature.size()) {
    raise<ArgumentError>("{} takes {} argument{}, but was given {}.",
                         prototype(function, signature), signature.size(),
                         signature.size() == 1 ? "" : "s", count);
  }
  if (count < signature.size() && !signature[count].has_default) {
    raise<ArgumentError>("{}: argument '{}' is missing. The call is {}.", function,
                         signature[count].name, prototype(function, signature));
  }
}

Signature bind_arguments(std::string_view function, const Signature& signature,
                         std::span<const Arg> args) {
  return Binder(function, signature, args).run();
}

Signature bind_best(std::string_view function, const std::vector<Signature>& overloads,
                    std::span<const Arg> args) {
  if (overloads.size() == 1) return bind_arguments(function, overloads[0], args);
  std::multimap<int, Signature> viable;
  std::vector<std::string> refusals;
  for (const Signature& overload : overloads) {
    try {
      Signature bound = bind_arguments(function, overload, args);
      viable.emplace(cost(overload, bound, args), std::move(bound));
    } catch (const ArgumentError& refusal) {
      refusals.emplace_back(refusal.what());
    }
  }
  if (viable.empty()) {
    raise<ArgumentError>("No overload of {} takes these arguments:\n{}", function,
                         join(refusals, "\n"));
  }
  return std::move(viable.begin()->second);
}

std::string describe(const Arg& arg) {
  switch (Access::kind(arg)) {
    case ArgKind::null: return "nullptr";
    case ArgKind::array: return describe(Access::view(arg));
    default: break;
  }
  const ElementType type = Access::type(arg);
  if (type.dtype == DType::record) return describe(type);
  return fmt::format("{} ({})", show_number(Access::value(arg), type), describe(type));
}

void refuse_argument(std::string_view function, const Parameter& parameter, const Arg& arg,
                     std::string_view problem) {
  raise<ArgumentError>("{}: argument '{}' is {}, but {}", function, parameter.name, describe(arg),
                       problem);
}

}  // namespace jitrun
