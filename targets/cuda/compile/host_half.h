// What the host half of a cuda function needs done to its IR.
#pragma once

#include <string>
#include <vector>

#include "runtime/compiler.h"

namespace llvm {
class Module;
}

namespace jitrun::cuda {

/// The id of the loop that a kernel runs, if it is a loop's.
std::optional<int> loop_of(std::string_view kernel);

/// Pairs each loop that the host launches with one of NVRTC's `kernels`. Returns their symbols, in
/// the order of the numbers that the host code now knows them by.
std::vector<std::string> pair_kernels(llvm::Module& module,
                                      const std::vector<std::string_view>& kernels,
                                      const Request& request);

/// Sends every access that might be to an array through abi::Services::locate.
void redirect_array_accesses(llvm::Module& module);

}  // namespace jitrun::cuda
