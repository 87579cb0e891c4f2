#include "runtime/forms/overloads.h"

#include <algorithm>

#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;
using ArgKind = Access::ArgKind;

// Each type comes before all that it casts to safely.
constexpr DType by_width[] = {DType::bool_,   DType::int8,      DType::uint8,     DType::int16,
                              DType::uint16,  DType::int32,     DType::uint32,    DType::int64,
                              DType::uint64,  DType::float16,   DType::bfloat16,  DType::float32,
                              DType::float64, DType::complex64, DType::complex128};

int width_rank(ElementType type) {
  return static_cast<int>(std::ranges::find(by_width, type.dtype) - by_width);
}

bool is_signed_integer(DType dtype) { return dtype >= DType::int8 && dtype <= DType::int64; }

// The narrowest type that both cast to safely. With none, `a`.
ElementType promote(ElementType a, ElementType b) {
  const auto* both = std::ranges::find_if(
      by_width, [&](DType wide) { return casts_safely(a, wide) && casts_safely(b, wide); });
  return both != std::end(by_width) ? ElementType(*both) : a;
}

// As in NumPy 2, a weak scalar widens the arrays' type only to reach its own family.
ElementType promote_by_scalar(ElementType arrays, ElementType scalar) {
  if (family(scalar.dtype) <= family(arrays.dtype)) return arrays;
  return promote(arrays, family(arrays.dtype) == Family::floating ? DType::complex64 : scalar);
}

class Matcher {
 public:
  Matcher(std::string_view function, const Signature& overload, std::span<const Arg> args,
          Casting casting)
      : function_(function), overload_(overload), args_(args), casting_(casting) {
    check_count(function, overload, args.size());
    for (std::size_t k = 0; k < args.size(); ++k) bound.push_back(bind(k));
  }

  Signature bound;
  std::pair<int, int> cost;  // Of the arrays, then of the scalars. Lower is better.

 private:
  [[noreturn]] void refuse(std::size_t k, std::string_view remedy) const {
    refuse_argument(function_, overload_[k], args_[k],
                    fmt::format("the parameter is {}. {}", overload_[k].type, remedy));
  }

  // A template parameter's type, from all the arguments that share it.
  std::optional<ElementType> deduce(std::size_t k) const {
    std::optional<ElementType> arrays, scalars;
    for (std::size_t j = 0; j < args_.size(); ++j) {
      const bool shares =
          overload_[k].variable >= 0 && overload_[j].variable == overload_[k].variable;
      if (j != k && !shares) continue;
      if (Access::kind(args_[j]) == ArgKind::value) {
        auto& common = casting_ == Casting::safe && !Access::is_weak(args_[j]) ? arrays : scalars;
        common = promote(common.value_or(Access::type(args_[j])), Access::type(args_[j]));
      } else if (Access::kind(args_[j]) == ArgKind::array &&
                 (!arrays || casting_ == Casting::safe)) {
        const ElementType type = Access::view(args_[j]).type();
        arrays = promote(arrays.value_or(type), type);
      }
    }
    if (arrays && scalars && casting_ == Casting::safe) return promote_by_scalar(*arrays, *scalars);
    return arrays ? arrays : scalars;
  }

  ParameterInfo bind(std::size_t k) {
    ParameterInfo param = overload_[k];
    const ArgKind given = Access::kind(args_[k]);
    if (given == ArgKind::null &&
        (param.read_only || param.kind != Kind::array || !param.has_default))
      refuse(k, "Pass a value or an array.");
    if (param.kind == Kind::value && given == ArgKind::array) refuse(k, "Pass a single value.");
    if (param.kind == Kind::array && given == ArgKind::value) refuse(k, "Pass an array.");
    if (!param.element) {
      param.element = deduce(k);
      if (!param.element) {
        raise<ArgumentError>("{}: nothing decides the type of output '{}', so it must be given.",
                             function_, param.name);
      }
      if (param.element->dtype == DType::record) {
        refuse(k, fmt::format("A struct's name cannot be deduced from its size. Name the "
                              "instantiation, as in entry=\"{}<YourStruct>\".",
                              function_));
      }
      param.spelling = cpp_name(param.element->dtype);
      cost.first += 1;
    }
    if (given == ArgKind::value) check_scalar(k, param);
    if (given == ArgKind::array) check_array(k, param);
    param.kind = given == ArgKind::value ? Kind::value : Kind::array;
    return param;
  }

  void check_scalar(std::size_t k, const ParameterInfo& param) {
    const ElementType given = Access::type(args_[k]);
    const ElementType wanted = element_of(param);
    if (!may_convert(given, wanted)) {
      refuse(k, family(wanted.dtype) == Family::integer
                    ? "Pass an integer."
                    : fmt::format("Pass a {}.", describe(wanted)));
    }
    if (given == wanted) return;
    cost.second += 1 + static_cast<int>(!casts_safely(given, wanted)) +
                   (2 * std::abs(static_cast<int>(family(wanted.dtype)) -
                                 static_cast<int>(family(given.dtype))));
  }

  void check_array(std::size_t k, const ParameterInfo& param) {
    const View& view = Access::view(args_[k]);
    const ElementType wanted = element_of(param);
    if (param.rank && view.rank() != param.rank) {
      refuse(k, fmt::format("Pass an array of {} dimension{}.", *param.rank,
                            param.rank == 1 ? "" : "s"));
    }
    if (view.read_only() && !param.read_only) {
      refuse(k, "The argument is read-only: pass writable data, or make the element type const.");
    }
    if (view.type() == wanted) return;
    if (casting_ == Casting::none) refuse(k, fmt::format("Pass {} data.", describe(wanted)));
    if (!casts_safely(view.type(), wanted)) {
      refuse(k, fmt::format("There is no safe cast from {0} to {1}, so pass {1} data.",
                            describe(view.type()), describe(wanted)));
    }
    cost.first +=
        static_cast<int>(limits::arguments) * (width_rank(wanted) - width_rank(view.type()));
  }

  std::string_view function_;
  const Signature& overload_;
  std::span<const Arg> args_;
  Casting casting_;
};

}  // namespace

bool casts_safely(ElementType from, ElementType to) {
  const Family source = family(from.dtype);
  const Family target = family(to.dtype);
  if (from == to) return true;
  if (source > target || target == Family::record) return false;
  if (source == Family::boolean) return true;
  if (target == Family::integer) {
    return to.size > from.size && (is_signed_integer(to.dtype) || !is_signed_integer(from.dtype));
  }
  const std::uint32_t real_size = target == Family::complex ? to.size / 2 : to.size;
  // NumPy counts 64-bit integers to float64 as safe, though they may round.
  if (source == Family::integer) return real_size > from.size || real_size == sizeof(double);
  return source == target ? to.size > from.size : real_size >= from.size;
}

Choice choose_overload(std::string_view function, const std::vector<Signature>& overloads,
                       std::span<const Arg> args, Casting casting) {
  Choice best;
  std::optional<std::pair<int, int>> lowest;
  std::vector<std::string> refusals;
  for (std::size_t k = 0; k < overloads.size(); ++k) {
    try {
      Matcher match(function, overloads[k], args, casting);
      if (lowest && *lowest <= match.cost) continue;
      lowest = match.cost;
      best = {k, std::move(match.bound)};
    } catch (const ArgumentError& refusal) {
      if (overloads.size() == 1) throw;
      refusals.emplace_back(refusal.what());
    }
  }
  if (!lowest) {
    raise<ArgumentError>("No overload of {} takes these arguments:\n{}", function,
                         join(refusals, "\n"));
  }
  return best;
}

}  // namespace jitrun::forms
