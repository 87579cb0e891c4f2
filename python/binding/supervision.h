// What Python expects around any run of compiled code.
#pragma once

#include "python/binding/interrupt.h"
#include "python/binding/printing.h"

namespace jitrun::python {

/// Calls `work` with the Pace of calls. Ctrl-C requests `stop`, and what the work prints has
/// reached `sys.stdout` by the end. Needs the GIL.
template <class Work>
Result supervise(std::stop_token& stop, const Work& work) {
  const Interruptible interruptible(stop);
  try {
    Result result = work(interruptible.pace());
    finish_printing();
    return result;
  } catch (const Error&) {
    finish_printing();
    handle_signals();
    throw;
  }
}

}  // namespace jitrun::python
