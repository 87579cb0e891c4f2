// NVRTC, opened at run time.
#pragma once

#include <map>

#include "runtime/compiler.h"

namespace jitrun::cuda {

struct NvrtcInput {
  std::string text;
  bool for_kernels = false;  ///< `__global__` source, with the user's headers and NVIDIA's.
  /// Kernels and variables to instantiate, as address expressions.
  std::vector<std::string> names;
};

struct NvrtcOutput {
  std::string cubin;
  std::string ptx;
  std::map<std::string, std::string> symbols;  ///< For each of the input's names.
  std::vector<Diagnostic> warnings;
};

/// Throws Rejection for bad source, and OptionError for an architecture that NVRTC lacks.
NvrtcOutput run_nvrtc(const Request& request, const NvrtcInput& input);

/// The directive that makes what follows line 1 of the user's main file.
std::string start_of_main(const Request& request);

}  // namespace jitrun::cuda
