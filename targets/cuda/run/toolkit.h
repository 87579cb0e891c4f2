// Finds NVRTC and CUDA's headers, without loading anything.
#pragma once

#include <jitrun/error.hpp>

#include <filesystem>
#include <optional>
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

[[noreturn]] inline void refuse_nvrtc(const std::string& problem) {
  throw TargetError("Target \"cuda\" cannot compile here: NVRTC is unusable (" + problem +
                    "). Reinstall the CUDA toolkit.");
}

/// A file of the toolkit that holds `nvrtc`, by its path from the toolkit's root.
inline std::optional<std::filesystem::path> find_in_toolkit(const std::filesystem::path& nvrtc,
                                                            const std::filesystem::path& file) {
  std::filesystem::path folder = nvrtc.parent_path();
  for (int level = 0; level < 3; ++level) {  // The deepest layout is targets/x86_64-linux/lib.
    folder = folder.parent_path();
    std::error_code ignored;
    if (std::filesystem::exists(folder / file, ignored)) return folder / file;
  }
  return std::nullopt;
}

inline std::optional<std::filesystem::path> find_headers(const std::filesystem::path& nvrtc) {
  const auto header = find_in_toolkit(nvrtc, "include/cuda_fp16.h");
  return header ? std::optional(header->parent_path()) : std::nullopt;
}

}  // namespace jitrun::cuda
