// Comes before `__global__` source under racecheck, to mark each `return` statement.
//
// A thread that returns has left on purpose, while one that skips a barrier and runs off the end of
// the kernel has not. Nothing in the IR would tell the two apart.
#pragma once

extern "C" void __jitrun_returns() noexcept;

#define return \
  for (__builtin_is_constant_evaluated() ? void() : __jitrun_returns();;) return
