#include "targets/cuda/run/toolkit.h"

#include <algorithm>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/toolkit_search.h"

namespace jitrun::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> header_folders_of(const fs::path& nvrtc) {
  std::vector<std::string> folders;
  const auto add = [&](const fs::path& folder) {
    std::error_code ignored;
    if (fs::is_directory(folder, ignored)) folders.push_back(folder);
  };
  if (const fs::path root = nvrtc.parent_path().parent_path(); root.filename() == "cuda_nvrtc") {
    // CUDA 12's wheels. cuda_nvcc has crt/, which mma.h includes.
    for (const char* wheel : {"cuda_runtime", "cuda_cccl", "cuda_nvcc", "curand"})
      add(root.parent_path() / wheel / "include");
  } else if (const auto header = find_in_toolkit(nvrtc, "include/cuda_fp16.h")) {
    add(header->parent_path());
    add(header->parent_path() / "cccl");
  }
  return folders;
}

// PyTorch brings NVRTC and the runtime's headers, but may bring neither CUB nor libcu++.
bool has_all_headers(const Toolkit& toolkit) {
  return has_header(toolkit, "cuda_fp16.h") && has_header(toolkit, "cub/cub.cuh");
}

std::optional<Toolkit> toolkit_at(const fs::path& folder, int version) {
  const fs::path library = folder / fmt::format("libnvrtc.so.{}", version);
  auto identity = library_identity(library);
  if (!identity) return std::nullopt;
  std::error_code ignored;
  const fs::path nvrtc = fs::canonical(library, ignored);
  Toolkit toolkit{nvrtc, version, *std::move(identity), header_folders_of(nvrtc)};
  // Each of these comes in a wheel of its own, and source is read differently once it is there.
  for (const char* header : {"cuda_fp16.h", "cub/cub.cuh", "crt/mma.h", "curand_kernel.h"}) {
    if (!has_header(toolkit, header)) toolkit.identity += fmt::format(" without {}", header);
  }
  return toolkit;
}

}  // namespace

bool has_header(const Toolkit& toolkit, std::string_view name) {
  return std::ranges::any_of(toolkit.header_folders, [&](const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
  });
}

int newest_nvrtc_for(int capability, std::optional<int> driver_version) {
  if (capability < 75) return 12;
  return driver_version ? *driver_version / 1000 : newest_nvrtc_version;
}

std::optional<Toolkit> choose_toolkit(const std::vector<fs::path>& folders, int newest_usable) {
  std::optional<Toolkit> incomplete, too_new;
  for (const fs::path& folder : folders) {
    for (int version = newest_nvrtc_version; version >= oldest_nvrtc_version; --version) {
      std::optional<Toolkit> toolkit = toolkit_at(folder, version);
      if (!toolkit) continue;
      if (version <= newest_usable && has_all_headers(*toolkit)) return toolkit;
      std::optional<Toolkit>& fallback = version <= newest_usable ? incomplete : too_new;
      if (!fallback) fallback = std::move(toolkit);
    }
  }
  return incomplete ? incomplete : too_new;
}

Toolkit find_toolkit(int newest_usable) {
  if (auto toolkit = choose_toolkit(nvrtc_folders(), newest_usable)) return *std::move(toolkit);
  const auto home = environment("CUDA_HOME");
  raise<TargetError>(
      "Target \"cuda\" cannot compile here: NVRTC (libnvrtc.so, version 12 or later) is not {}. "
      "Install the CUDA toolkit, and set CUDA_HOME to its folder; or {}install jitrun's wheel with "
      "its extra, jitrun[cuda].",
      home ? fmt::format("under CUDA_HOME={}", *home)
           : "on LD_LIBRARY_PATH, among Python's packages or under /usr/local/cuda",
      home ? "unset CUDA_HOME, and " : "");
}

}  // namespace jitrun::cuda
