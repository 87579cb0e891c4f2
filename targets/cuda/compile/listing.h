// The listings of what NVRTC makes: PTX, machine code and resources.
#pragma once

#include "targets/cuda/compile/nvrtc.h"

namespace jitrun::cuda {

struct ListedKernel {
  std::string title;
  std::string symbol;
  std::optional<int> block_size;  ///< If jitrun chooses it.
};

constexpr bool lists_device_code(Listing listing) {
  return listing == Listing::ptx || listing == Listing::assembly || listing == Listing::resources;
}

/// For resources, `output` must come of NvrtcInput::report_resources.
std::string list_device_code(const Request& request, Listing listing, const NvrtcOutput& output,
                             const std::vector<ListedKernel>& kernels);

}  // namespace jitrun::cuda
