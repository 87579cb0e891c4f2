// What a kernel takes of a GPU, and how much of the GPU it can therefore fill.
#pragma once

#include <optional>
#include <string>

namespace jitrun::cuda {

struct Resources {
  int registers = 0;
  int spill_stores = 0, spill_loads = 0;  ///< In bytes, as are the rest.
  int stack = 0;
  int shared = 0;
};

/// Reads a log of ptxas --verbose.
Resources read_resources(std::string_view log, std::string_view symbol);

/// The share of a multiprocessor's warps that blocks of `threads` keep resident: 0 if none fits.
/// Nothing for an unknown architecture.
std::optional<double> occupancy(int capability, const Resources& kernel, int threads);

}  // namespace jitrun::cuda
