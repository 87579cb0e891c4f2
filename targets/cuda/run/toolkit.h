// Chooses an NVRTC and finds CUDA's headers for it, without loading anything.
#pragma once

#include <jitrun/error.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun::cuda {

inline constexpr int oldest_nvrtc_version = 12;  // The first with C++20.
inline constexpr int newest_nvrtc_version = 16;

struct Toolkit {
  std::filesystem::path nvrtc;
  int major_version = 0;
  std::string identity;  ///< Changes when the library does, or when headers are added.
  std::vector<std::string> header_folders;
};

bool has_header(const Toolkit& toolkit, std::string_view name);

/// The newest major version of NVRTC that compiles for a GPU (90 for sm_90), and whose code the
/// driver loads (12040 for CUDA 12.4).
int newest_nvrtc_for(int capability, std::optional<int> driver_version);

/// The first NVRTC in `folders`, except that one too new for `newest_usable` gives way to any
/// other, and then one that lacks some of CUDA's headers gives way to one that has them all.
std::optional<Toolkit> choose_toolkit(const std::vector<std::filesystem::path>& folders,
                                      int newest_usable = newest_nvrtc_version);

/// Chooses among nvrtc_folders(). Throws TargetError if they have no NVRTC.
Toolkit find_toolkit(int newest_usable = newest_nvrtc_version);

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

}  // namespace jitrun::cuda
