// target="auto": a function that hands each call to its twin on one of the targets.
#pragma once

#include "runtime/dispatch/function_impl.h"

namespace jitrun::choice {

/// Makes the twin for a target. Throws OptionError if the options cannot hold there.
using MakeTwin = std::function<std::shared_ptr<Access::FunctionImpl>(Target)>;

std::shared_ptr<Access::FunctionImpl> make_auto_function(Registration registration, MakeTwin make);

}  // namespace jitrun::choice
