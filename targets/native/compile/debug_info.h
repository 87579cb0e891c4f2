// Source lines in the IR: for the checks' messages, and for debuggers and profilers.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include "runtime/options/settings.h"

namespace jitrun::native {

/// The innermost line of the user's that `instruction` comes from or is inlined into, or null.
const llvm::DILocation* users_line(const llvm::Instruction& instruction);

/// With `debug` or `lineinfo`, names our generated functions after `entry`, for profilers.
/// Otherwise drops the debug information, which the checks have finished with.
void finish_debug_info(llvm::Module& module, const Settings& settings, const std::string& entry);

}  // namespace jitrun::native
