// Source lines in the IR: for the checks' messages, and for debuggers and profilers.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

namespace jitrun {
struct Settings;
}

namespace jitrun::codegen {

/// Whether a file that the debug information names is the user's, and not the prelude or generated
/// code.
bool is_users_file(llvm::StringRef file);

/// The innermost line of the user's that `instruction` comes from or is inlined into, or null.
const llvm::DILocation* users_line(const llvm::Instruction& instruction);

/// A C string for messages, from the name that the debug information has for a file.
llvm::Constant* file_constant(llvm::Module& module, llvm::StringRef file);

/// With `debug` or `lineinfo`, names our generated functions after `entry`, for profilers.
/// Otherwise drops the debug information, which the checks have finished with.
void finish_debug_info(llvm::Module& module, const Settings& settings, const std::string& entry);

}  // namespace jitrun::codegen
