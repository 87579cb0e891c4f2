// Runs another program, without disturbing the host's descriptors or signals.
#pragma once

#include <string>
#include <vector>

#include "runtime/support/posix.h"

namespace jitrun::cuda {

/// Waits for `command` to end, and returns false if it is known to have failed. It gets no
/// descriptor but these, of which `output`, the one opened later, also takes its errors.
/// Throws TargetError if it cannot start.
bool run_program(std::vector<std::string> command, const Descriptor& input,
                 const Descriptor& output);

}  // namespace jitrun::cuda
