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

/// Throws Rejection, also for what only a GPU can do.
KernelProgram translate_kernels(const Request& request, const Dialect& dialect,
                                const KernelSet& set);

}  // namespace jitrun::frontend
