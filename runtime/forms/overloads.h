// Chooses among a form's overloads by element type, as NumPy chooses among a ufunc's loops.
#pragma once

#include "runtime/access.h"
#include "runtime/contract/artifact.h"

namespace jitrun::forms {

/// NumPy's can_cast(from, to, "safe").
bool casts_safely(ElementType from, ElementType to);

enum class Casting : std::uint8_t { none, safe };

struct Choice {
  std::size_t overload = 0;
  /// Cut to the arguments given. Each has its argument's kind, an element type and a spelling.
  Signature parameters;
};

/// A null argument stands for an output that is yet to be made. Throws ArgumentError.
Choice choose_overload(std::string_view function, const std::vector<Signature>& overloads,
                       std::span<const Arg> args, Casting casting);

/// The element type of a parameter that has one.
inline ElementType element_of(const Parameter& parameter) {
  return parameter.element.value_or(ElementType{});
}

}  // namespace jitrun::forms
