// The short way through the commonest call: a few numbers and NumPy arrays, given by position.
// There is nothing to keep alive, no stream to follow and no parameter to look up.
#pragma once

#include <algorithm>

#include "python/binding/call.h"

namespace jitrun::python {

enum class Warnings : bool { withheld, issued };

class PlainCall {
 public:
  static constexpr std::size_t most_arguments = 16;

  PlainCall() {}  // NOLINT(modernize-use-equals-default): that would not compile, for the union
  PlainCall(const PlainCall&) = delete;
  ~PlainCall() {}  // NOLINT(modernize-use-equals-default): its Args own nothing

  /// Returns false unless all are plain. `observe` is called with what makes an Arg of each.
  template <class Observer>
  bool add(Objects arguments, const Observer& observe) try {
    if (size_ + arguments.size() > most_arguments) return false;
    const auto take = [&](const auto&... parts) {
      observe(parts...);
      new (&args_[size_++]) Arg(parts...);
    };
    return std::ranges::all_of(arguments, [&](nb::handle argument) {
      if (const NumpyArray* array = NumpyArray::of(argument)) {
        if (array->rank() == 0) return false;
        take(array->view());
      } else if (const NumpyScalar* scalar = NumpyScalar::of(argument)) {
        take(scalar->value(), scalar->type());
        has_numpy_scalar_ = true;
      } else {
        return with_scalar(argument, take);
      }
      return true;
    });
  } catch (const ArgumentError&) {
    return false;  // A Call says what is wrong, and with which argument.
  }
  bool add(Objects arguments) {
    return add(arguments, [](const auto&...) {});
  }

  /// Runs `callee`, and returns its value. `args` and `extra` are what was added. Returns null if
  /// nothing has run and a Call may yet succeed, as for a NumPy scalar where an array is wanted.
  nb::object run(BoundFunction& callee, Warnings warnings, Objects args, Objects extra = {}) const;

 private:
  union {
    Arg args_[most_arguments];
  };
  std::size_t size_ = 0;
  bool has_numpy_scalar_ = false;
};

}  // namespace jitrun::python
