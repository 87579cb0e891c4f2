#include "targets/cuda/run/toolkit.h"

#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int newest_version = 16;
constexpr int oldest_version = 12;  // The first with C++20.

std::vector<fs::path> library_folders(const std::optional<std::string>& home) {
  std::vector<fs::path> folders;
  const auto add_toolkit = [&](const fs::path& root) {
    for (const char* folder :
         {"lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"}) {
      folders.push_back(root / folder);
    }
  };
  if (home) {
    add_toolkit(*home);
    return folders;
  }
  const std::string search_path = environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : split(search_path, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  if (const auto conda = environment("CONDA_PREFIX")) add_toolkit(*conda);
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr"}) add_toolkit(root);
  return folders;
}

}  // namespace

Toolkit find_toolkit() {
  const auto home = environment("CUDA_HOME");
  for (const fs::path& folder : library_folders(home)) {
    for (int version = newest_version; version >= oldest_version; --version) {
      const fs::path library = folder / fmt::format("libnvrtc.so.{}", version);
      if (auto identity = library_identity(library)) {
        std::error_code ignored;
        return {fs::canonical(library, ignored), version, *std::move(identity)};
      }
    }
  }
  raise<TargetError>(
      "Target \"cuda\" cannot compile here: NVRTC (libnvrtc.so, version 12 or later) is not {}. "
      "Install the CUDA toolkit, and set CUDA_HOME to its folder.",
      home ? fmt::format("under CUDA_HOME={}", *home)
           : "on LD_LIBRARY_PATH or under /usr/local/cuda");
}

}  // namespace jitrun::cuda
