// Reads --grid, --block, --shared and --n.
#pragma once

#include "cli/command_line.h"

namespace jitrun::cli {

/// Nothing if no flag asks for a launch. Throws ArgumentError if `function` takes none.
std::optional<LaunchConfig> launch_of(const CommandLine& line, const Function& function);

}  // namespace jitrun::cli
