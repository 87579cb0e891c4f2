#include "python/binding/interrupt.h"

#include <pthread.h>
#include <atomic>
#include <csignal>
#include <ctime>

namespace jitrun::python {
namespace {

constinit unsigned long main_thread = 0;
// A source serves for one request. It is then leaked, as a handler may still be looking at it.
constinit std::atomic<std::stop_source*> interruption = nullptr;
constinit struct sigaction next_action{};

// A request takes no lock and wakes nothing, as the library polls its tokens.
void on_interrupt(int number, siginfo_t* details, void* context) {
  // Another library's handler may be behind this one, and pass the signal back.
  static constinit std::atomic_flag is_handling;
  if (is_handling.test_and_set()) {
    PyErr_SetInterrupt();
    return;
  }
  if ((next_action.sa_flags & SA_SIGINFO) != 0) {
    next_action.sa_sigaction(number, details, context);
  } else {
    next_action.sa_handler(number);
  }
  interruption.load()->request_stop();
  is_handling.clear();
}

bool raises_keyboard_interrupt() {
  const nb::module_ signal = nb::module_::import_("_signal");
  return signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"));
}

// Each signal.signal() takes our handler away, and Jupyter calls that for every cell.
void install_handler() {
  struct sigaction action{};
  ::sigaction(SIGINT, nullptr, &action);
  if (action.sa_sigaction == on_interrupt || action.sa_handler == SIG_DFL ||
      action.sa_handler == SIG_IGN || !raises_keyboard_interrupt()) {
    return;
  }
  next_action = action;
  action.sa_sigaction = on_interrupt;
  action.sa_flags |= SA_SIGINFO;
  ::sigaction(SIGINT, &action, nullptr);
}

// This clock is the quickest to read. It ticks every few milliseconds.
Pace count_call() {
  constexpr int few = 32;
  static constinit long tick = 0, calls = 0;
  timespec now;
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (std::exchange(tick, now.tv_nsec) != now.tv_nsec) calls = 0;
  return ++calls > few ? Pace::burst : Pace::ordinary;
}

}  // namespace

void prepare_for_interrupts() {
  main_thread = nb::cast<unsigned long>(imported("threading", "main_thread")().attr("ident"));
  ::pthread_atfork(nullptr, nullptr, [] { main_thread = ::pthread_self(); });
  interruption = new std::stop_source;
}

Interruptible::Interruptible(std::stop_token& stop) {
  if (::pthread_self() != main_thread) return;
  pace_ = count_call();
  // Looking at the handler takes a system call, which costs as much as a whole tiny call.
  if (pace_ != Pace::burst) install_handler();
  if (interruption.load()->stop_requested()) [[unlikely]] {
    interruption = new std::stop_source;
    handle_signals();
  }
  const std::stop_source& source = *interruption;
  if (stop.stop_possible()) callers_request_.emplace(stop, Request{source});
  stop = source.get_token();
}

void handle_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace jitrun::python
