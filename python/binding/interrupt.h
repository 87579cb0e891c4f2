// Ctrl-C during a call. Python runs its handlers only between its own instructions, so a handler
// in front of Python's asks the running call to stop.
#pragma once

#include <stop_token>

#include "python/binding/support.h"

namespace jitrun::python {

/// Once, when the module is imported.
void prepare_for_interrupts();

enum class Pace : bool {
  ordinary,
  burst,  ///< The main thread has made dozens of calls in the last few milliseconds.
};

/// For as long as it lives, Ctrl-C requests `stop` too, if this is the main thread and Ctrl-C would
/// raise KeyboardInterrupt. Any other handler may well want the call to finish. Needs the GIL.
class Interruptible {
 public:
  explicit Interruptible(std::stop_token& stop);

  Pace pace() const { return pace_; }

 private:
  struct Request {
    // NOLINTNEXTLINE(readability-make-member-function-const): the standard's is not
    void operator()() { source.request_stop(); }
    std::stop_source source;
  };

  std::optional<std::stop_callback<Request>> callers_request_;
  Pace pace_ = Pace::ordinary;
};

/// Runs the handlers of the signals that have come, and throws what they raise.
void handle_signals();

}  // namespace jitrun::python
