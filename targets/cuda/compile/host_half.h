// The code of a cuda function that runs on the host, around its loops.
#pragma once

#include "targets/llvm/codegen.h"

namespace jitrun::cuda {

struct KernelRole {
  int loop;     ///< The number of the parallel loop that the kernel runs.
  int variant;  ///< See abi::gpu::Variant.

  auto operator<=>(const KernelRole&) const = default;
};

/// Of a kernel of the device half, if it runs a loop.
std::optional<KernelRole> role_of(std::string_view kernel);

struct HostHalf {
  /// Runs the pipeline. `kernels` are the symbols of the device half. Throws Rejection.
  HostHalf(const Request& request, const frontend::Dialect& dialect,
           const frontend::Program& program, const std::vector<std::string_view>& kernels);

  codegen::CodeGenerator code;
  std::vector<std::string> loop_kernels;  ///< Those that it launches, by their numbers.
};

}  // namespace jitrun::cuda
