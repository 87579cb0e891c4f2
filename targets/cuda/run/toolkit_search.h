// The folders that may hold NVRTC: those of CUDA toolkits, and those of NVIDIA's Python wheels.
#pragma once

#include <filesystem>
#include <vector>

namespace jitrun::cuda {

/// Under CUDA_HOME alone if that is set. Otherwise, in order: LD_LIBRARY_PATH, the wheels of the
/// Python environment, the usual toolkits, and the folder of any NVRTC that this process has
/// loaded. They need not exist.
std::vector<std::filesystem::path> nvrtc_folders();

}  // namespace jitrun::cuda
