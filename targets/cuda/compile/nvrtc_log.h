// Turns NVRTC's log into messages about the user's own lines.
#pragma once

#include "runtime/contract/compiler.h"

namespace jitrun::cuda {

/// Returns the warnings or, if the compile `failed`, throws Rejection.
std::vector<Diagnostic> read_nvrtc_log(const Request& request, std::string_view log, bool failed);

}  // namespace jitrun::cuda
