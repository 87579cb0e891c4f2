// What this machine's processor is, and how much of it this process may use.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace jitrun::native {

const std::string& processor_name();
/// The model and every feature that the compiler may rely on.
const std::string& processor_identity();

/// The cores that the process's affinity mask and its cgroup's quota allow.
int usable_cores();
/// The quota alone, rounded up, as the files under `root` give it.
std::optional<int> cgroup_cores(const std::filesystem::path& root = "/");

}  // namespace jitrun::native
