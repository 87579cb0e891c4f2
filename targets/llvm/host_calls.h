// Calls of the host's functions go through a variable each, which the runtime sets when it loads
// the code. So no address of the host's is ever in the cache.
#pragma once

#include "runtime/contract/artifact.h"

namespace llvm {
class Module;
}

namespace jitrun::codegen {

/// Drops those that the module does not use, and marks those that the system's libraries have.
void call_host_through_variables(llvm::Module& module, std::vector<HostFunction>& functions);

/// Does the same for printf, puts and putchar, and adds them to `functions`. It comes after the
/// passes that know those by name, and that turn one into another.
void let_host_print(llvm::Module& module, std::vector<HostFunction>& functions);

}  // namespace jitrun::codegen
