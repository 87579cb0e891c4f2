// From `__global__` source to C++ that Clang can compile for the CPU.
#pragma once

#include "frontend/frontend.h"

namespace jitrun::frontend {

struct KernelProgram {
  struct Kernel {
    /// Its symbol is a function that runs one thread: `void (const abi::Slot*)`.
    EntryPoint entry;
    std::optional<unsigned> launch_bound;
  };

  Program program;
  std::vector<Kernel> kernels;
  /// Each symbol is a constant that holds the variable's address.
  std::vector<DeviceVariable> variables;
};

/// Follows our headers, so that the source takes the branches on a CPU that it does on a GPU.
inline constexpr std::string_view as_if_nvrtc = "#define __CUDACC_RTC__ 1\n";

/// Throws Rejection, also for what only a GPU can do.
KernelProgram translate_kernels(const Request& request, const KernelSet& set);

/// A template argument may be a type that the source never mentions, and whose header it needs.
Signature types_named_in(const KernelSet& set);

}  // namespace jitrun::frontend
