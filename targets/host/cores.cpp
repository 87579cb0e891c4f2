#include "targets/host/cores.h"

#include <sched.h>
#include <unistd.h>
#include <algorithm>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun::host {
namespace {

namespace fs = std::filesystem;

long read_number(std::string_view text) {
  return std::strtol(std::string(text).c_str(), nullptr, 10);
}

std::optional<int> quota_in(const fs::path& group) {
  std::string limit = read_regular_file(group / "cpu.max").value_or("");
  if (limit.empty()) {  // Version 1 keeps the two numbers apart.
    limit = read_regular_file(group / "cpu.cfs_quota_us").value_or("") + " " +
            read_regular_file(group / "cpu.cfs_period_us").value_or("");
  }
  const long quota = read_number(limit);
  const long period = read_number(limit.substr(limit.find(' ') + 1));
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<long>((quota + period - 1) / period, CPU_SETSIZE));
}

}  // namespace

std::optional<int> cgroup_cores(const fs::path& root) {
  const std::string memberships = read_regular_file(root / "proc/self/cgroup").value_or("");
  std::optional<int> least;
  for (const std::string_view line : split(memberships, '\n')) {
    const auto fields = split(line, ':');  // id:controllers:path
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), "cpu") == 0) continue;
    const fs::path mount = root / "sys/fs/cgroup" / (fields[1].empty() ? "" : "cpu");
    const fs::path own =
        line.substr(fields[0].size() + fields[1].size() + 2);  // It may hold colons.
    // Every ancestor's quota binds too. In a container, only the topmost may be visible.
    for (fs::path group = own.relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_in(mount / group))
        least = std::min(least.value_or(*quota), *quota);
      if (group.empty()) break;
    }
  }
  return least;
}

int usable_cores() {
  cpu_set_t allowed;
  const int cores = ::sched_getaffinity(::getpid(), sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN));
  return std::clamp(cgroup_cores().value_or(cores), 1, std::max(cores, 1));
}

}  // namespace jitrun::host
