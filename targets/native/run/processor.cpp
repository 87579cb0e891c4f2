#include "targets/native/run/processor.h"

#include <cpuid.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/support/posix.h"
#include "runtime/support/simd_request.h"
#include "runtime/support/text.h"

namespace jitrun::native {
namespace {

namespace fs = std::filesystem;

std::array<unsigned, 4> cpuid(unsigned leaf, unsigned subleaf = 0) {
  std::array<unsigned, 4> r{};
  __get_cpuid_count(leaf, subleaf, r.data(), &r[1], &r[2], &r[3]);
  return r;
}

// The register state that the operating system saves, without which a feature is unusable.
unsigned saved_state() {
  unsigned low = 0;
  unsigned high = 0;
  if ((cpuid(1)[2] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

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

const std::string& processor_name() {
  static const std::string& name = *new std::string([] {
    char text[49] = {};
    for (std::size_t k = 0; k < 3; ++k)
      std::memcpy(text + (16 * k), cpuid(0x80000002 + k).data(), 16);
    return std::string(trim(text).empty() ? "x86-64" : trim(text));
  }());
  return name;
}

const std::string& processor_identity() {
  static const std::string& identity = *new std::string([] {
    const auto basic = cpuid(1);  // Its second word names the core that answered.
    const auto extended = cpuid(7);
    const auto amd = cpuid(0x80000001);
    const std::array words{cpuid(0)[1],    basic[0],    basic[2],    basic[3],
                           extended[1],    extended[2], extended[3], cpuid(7, 1)[0],
                           cpuid(7, 1)[3], amd[2],      amd[3],      saved_state()};
    const SimdRequest simd = read_simd_request();
    // The C library decides which math functions there are for vectors.
    return fmt::format("{:x} simd {} {} glibc {}", fmt::join(words, "-"),
                       static_cast<int>(simd.cap), simd.always, gnu_get_libc_version());
  }());
  return identity;
}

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

}  // namespace jitrun::native
