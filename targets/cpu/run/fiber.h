// Stacks of their own for the threads of a block.
#pragma once

#include "targets/host/arch/arch.h"

namespace jitrun::cpu {

using host::Chooser, host::Context, host::jitrun_suspend, host::Resumption;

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
