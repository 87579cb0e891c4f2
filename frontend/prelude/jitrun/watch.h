// What the prelude tells boundscheck and racecheck, for Clang alone.
//
// None has a definition. A call is erased from the IR, or with a check on, replaced. So the prelude
// is the same for every set of options.
#pragma once

#ifndef __CUDACC_RTC__
extern "C" {

/// `index` is about to be used on `axis` of an ndarray that starts at `data`.
void __jitrun_check_index(const void* data, int axis, int rank, long index, long extent) noexcept;

/// These stand around a parallel loop, in a frame above those of its body.
void __jitrun_enter_loop(bool in_order) noexcept;
void __jitrun_leave_loop() noexcept;
/// The body is about to run with these indices, each a `long`.
void __jitrun_iteration(...) noexcept;

/// The compiler calls this before code that a check may fail in, to learn what must be destroyed
/// there. It has a body so that such code stays constant.
constexpr void __jitrun_may_fail() {
  void __jitrun_unwind();
  if (!__builtin_is_constant_evaluated()) __jitrun_unwind();
}
}
#endif
