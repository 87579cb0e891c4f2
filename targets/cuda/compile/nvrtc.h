// Compiles device code with NVRTC.
#pragma once

#include <map>

#include "runtime/contract/compiler.h"

namespace jitrun::cuda {

struct NvrtcInput {
  std::string text;
  bool for_kernels = false;  ///< `__global__` source, with the user's headers and NVIDIA's.
  /// Kernels and variables to instantiate, as address expressions.
  std::vector<std::string> names;
  std::vector<std::string> empty_headers{};  ///< They hide the toolkit's of these names.
  bool report_resources = false;             ///< In the log.
};

struct NvrtcOutput {
  std::string cubin;
  std::string ptx;
  bool needs_ptx = false;  ///< The GPU that gets this may be unable to run the cubin.
  std::map<std::string, std::string> symbols;  ///< For each of the input's names.
  std::vector<Diagnostic> warnings;
  std::string log;
};

/// Throws Rejection for bad source, and OptionError for an architecture that NVRTC lacks.
NvrtcOutput run_nvrtc(const Request& request, const NvrtcInput& input);

/// Lowers Machine::parameter_bytes to what NVRTC and the architecture allow.
Request with_parameter_limit(Request request);

/// Directives that give Clang the macros that NVRTC has. With no machine, the versions are guesses.
std::string macros_of_nvrtc(const Request& request);

/// 90 for "sm_90" or "sm_90a".
int capability_of(const std::string& arch);

/// The directives that bring in one of the preludes, with the checks that the options ask for.
std::string start_of_prelude(const Request& request, std::string_view header);
/// The directive that makes what follows line 1 of the user's main file.
std::string start_of_main(const Request& request);

}  // namespace jitrun::cuda
