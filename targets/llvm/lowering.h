// Gives Clang's IR the meaning that jitrun promises, and the shape that the loader expects.
#pragma once

#include <optional>
#include <string>

#include "runtime/options/settings.h"

namespace llvm {
class Module;
}

namespace jitrun::codegen {

/// Integer division never traps: x / 0 and x % 0 are 0, and INT_MIN / -1 wraps. With
/// `fail_on_zero`, any division by zero is a KernelError; the IR must then have source lines.
void define_division(llvm::Module& module, bool fail_on_zero);

/// Any byte but 0 in a `bool` is true, as in NumPy.
void define_bools(llvm::Module& module);

/// Applies `fma` and `fastmath`, to arithmetic alone: arguments and loads may still be NaN.
void relax_floating_point(llvm::Module& module, const Settings& settings);

/// Removes type-based alias information, for calls whose arguments overlap: they may view the same
/// memory with different element types.
void forget_types_of_accesses(llvm::Module& module);

/// Hides all but the symbols of abi.h and those of protected visibility, and gathers the
/// initialisers of globals into one function.
void export_entry_points(llvm::Module& module);

/// An error, if the globals are too large to link, store and load.
std::optional<std::string> find_oversized_globals(const llvm::Module& module);
/// An error, if some function's locals could overflow a thread's stack.
std::optional<std::string> find_oversized_frame(const llvm::Module& module);

}  // namespace jitrun::codegen
