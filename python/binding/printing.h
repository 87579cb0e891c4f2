// Sending what kernels print to Python's `sys.stdout`.
#pragma once

#include <atomic>

#include "python/binding/support.h"

namespace jitrun::python {

/// Once, when the module is imported.
void prepare_for_printing();
/// Gives the runtime's kernels a printf, a puts and a putchar that do so.
void redirect_printing(const Runtime& runtime);

/// Whether finish_printing() has anything to do.
bool has_unfinished_printing();
/// After a call, with the GIL: writes what could not be written at once, and throws what
/// `sys.stdout` has raised.
void finish_printing();

/// Marks a call that keeps the GIL. What threads of the kernel's own print then waits for its end.
class KeepingGil {
 public:
  KeepingGil() : outer_(is_active()) { is_active_.store(true, std::memory_order_relaxed); }
  KeepingGil(const KeepingGil&) = delete;
  ~KeepingGil() { is_active_.store(outer_, std::memory_order_relaxed); }

  static bool is_active() { return is_active_.load(std::memory_order_relaxed); }

 private:
  static inline constinit std::atomic<bool> is_active_ = false;
  bool outer_;
};

}  // namespace jitrun::python
