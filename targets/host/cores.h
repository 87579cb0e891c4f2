// How much of this machine's processor this process may use.
#pragma once

#include <filesystem>
#include <optional>

namespace jitrun::host {

/// The cores that the process's affinity mask and its cgroup's quota allow.
int usable_cores();
/// The quota alone, rounded up, as the files under `root` give it.
std::optional<int> cgroup_cores(const std::filesystem::path& root = "/");

}  // namespace jitrun::host
