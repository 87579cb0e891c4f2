// boundscheck for ndarray, and the calls of <jitrun/watch.h>.
#pragma once

#include "runtime/options/settings.h"

namespace llvm {
class Module;
}

namespace jitrun::codegen {

/// With `boundscheck`, tests each index that the user's code gives to an ndarray.
void lower_index_checks(llvm::Module& module, const Settings& settings);

/// Erases the calls that no check has replaced.
void erase_watch_calls(llvm::Module& module);

}  // namespace jitrun::codegen
