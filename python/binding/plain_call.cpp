#include "python/binding/plain_call.h"

#include "python/binding/supervision.h"

namespace jitrun::python {
namespace {

bool is_only_thread() {
  const PyThreadState* state = PyThreadState_Get();
  return state->prev == nullptr && state->next == nullptr;
}

// Releasing the GIL is a fifth of a tiny call, so a run of them keeps it if no one is there to take
// it.
Result call_plainly(const BoundFunction& callee, std::span<const Arg> args) {
  CallOptions options;
  return supervise(options.stop, [&](Pace pace) {
    const auto call = [&] { return callee.function.call(args, options); };
    if (pace != Pace::burst || callee.target != Target::cpu || !is_only_thread())
      return without_gil(call);
    const KeepingGil keeping;
    return call();
  });
}

}  // namespace

nb::object PlainCall::run(BoundFunction& callee, Warnings warnings, Objects args,
                          Objects extra) const {
  bool has_run = false;
  try {
    const Result result = call_plainly(callee, {args_, size_});
    has_run = true;
    if (warnings == Warnings::issued) callee.show_warnings(result);
    if (nb::object value = plain_value_of(result); value.is_valid()) return value;
    // Arrays and structs are made with the arguments in view.
    Arguments arguments(args);
    Call call(callee, arguments, args);
    for (const nb::handle argument : extra) call.add(argument);
    return call.value_of(result);
  } catch (const ArgumentError&) {
    if (has_run || !has_numpy_scalar_) throw;
    return {};
  }
}

}  // namespace jitrun::python
