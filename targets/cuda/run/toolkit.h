// Finds NVRTC and CUDA's headers, without loading anything.
#pragma once

#include <filesystem>
#include <string>

namespace jitrun::cuda {

struct Toolkit {
  std::filesystem::path nvrtc;
  int major_version = 0;
  std::string identity;  ///< Changes when the library does.
};

/// Under CUDA_HOME if that is set; otherwise on LD_LIBRARY_PATH and in the usual places.
/// Throws TargetError.
Toolkit find_toolkit();

}  // namespace jitrun::cuda
