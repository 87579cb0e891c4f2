// Stacks of their own for the threads of a block, and the switch between them.
#pragma once

#include <cstddef>

namespace jitrun::cpu {

/// Suspended code: its stack pointer, above which lie its registers.
using Context = void*;

/// Where to go on, and what the call that suspended there is to return.
struct Resumption {
  Context context;
  unsigned result;
};

/// Runs on the stack of the code that is suspending. If it throws, nothing is suspended.
using Chooser = Resumption (*)(void* state, unsigned a, unsigned b, unsigned c, Context suspended);

/// Suspends the caller, and resumes whatever `choose` returns, which may be the caller.
extern "C" unsigned jitrun_suspend(void* state, unsigned a, unsigned b, unsigned c, Chooser choose);

/// Reserved address space. Only the pages that get used take memory.
class FiberStacks {
 public:
  FiberStacks() = default;
  FiberStacks(const FiberStacks&) = delete;
  FiberStacks& operator=(const FiberStacks&) = delete;
  ~FiberStacks() { release(); }

  /// Makes sure of `count` stacks, while none is in use. Throws TargetError.
  void reserve(int count);
  std::byte* top(int stack) const;
  /// A context that will call main(argument) on that stack. `main` must not return.
  Context start(int stack, void (*main)(void*), void* argument) const;

 private:
  void release();

  std::byte* memory_ = nullptr;
  int count_ = 0;
  int mappings_ = 0;  // Those that its guard pages have cost.
};

}  // namespace jitrun::cpu
