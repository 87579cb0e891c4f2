// The arguments of one call as their parameters take them. This runs on every call, so it
// allocates nothing and checks only what types do not settle.
#pragma once

#include "runtime/access.h"
#include "runtime/contract/abi.h"
#include "runtime/contract/artifact.h"
#include "runtime/support/limits.h"

namespace jitrun {

/// What is wrong with an array for that parameter, or null.
const char* fault_of(const View& view, const Parameter& parameter, Target target);

class Frame {
 public:
  /// The argument types must be known to suit `entry`. Throws ArgumentError.
  Frame(const EntryPoint& entry, std::span<const Arg> args, Target target);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  abi::Slot* slots() { return slots_; }

 private:
  abi::Slot slots_[limits::arguments];
  abi::Cell converted_[limits::arguments];
};

}  // namespace jitrun
