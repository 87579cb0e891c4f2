// Which hardware can run the code that was bundled for which.
#include <algorithm>

#include "runtime/contract/machine.h"
#include "runtime/support/text.h"
#include "targets/host/arch/arch.h"

namespace jitrun {
namespace {

// From 1 up, or 0 for a name that is none.
int level_of(std::string_view cpu) {
  const auto levels = host::processor_levels();
  const auto found = std::ranges::find(levels, cpu);
  return found == levels.end() ? 0 : 1 + static_cast<int>(found - levels.begin());
}

// Machine code runs on the later GPUs of its major version, and the driver compiles PTX for any
// later GPU. A name that ends in 'a' is for one GPU alone, and one in 'f' for its major version.
int gpu_fitness(const Platform& code, const Platform& here) {
  if (code.gpu.empty()) return 1;
  if (here.gpu.empty() || code.cuda_version > here.cuda_version) return 0;
  const int made_for = std::stoi(code.gpu.substr(3)), own = std::stoi(here.gpu.substr(3));
  const bool is_same_major = made_for / 10 == own / 10;
  const bool is_exact = code.gpu.ends_with('a'), is_for_family = code.gpu.ends_with('f');
  if (made_for > own || (is_exact && made_for != own) || (is_for_family && !is_same_major))
    return 0;
  return (3 * made_for) + (is_exact ? 2 : is_for_family ? 1 : 0);
}

}  // namespace

int fitness(const Platform& code, const Platform& here) {
  const int level = level_of(code.cpu), gpu = gpu_fitness(code, here);
  if (level == 0 || level > level_of(here.cpu) || gpu == 0) return 0;
  return (gpu * static_cast<int>(host::processor_levels().size())) + level;
}

std::string describe(const Platform& platform) {
  if (platform.gpu.empty()) return platform.cpu;
  return fmt::format("{}, {}, CUDA {}", platform.cpu, platform.gpu, platform.cuda_version);
}

std::vector<std::string> in_order_of_level(std::vector<std::string> cpus) {
  for (const std::string& cpu : cpus) {
    if (level_of(cpu) != 0) continue;
    raise<OptionError>("'{}' is not a processor level. They are: {}.", cpu,
                       join(host::processor_levels()));
  }
  std::ranges::sort(cpus, {}, level_of);
  return cpus;
}

std::vector<std::string> default_cpu_levels() {
  const auto levels = host::processor_levels().subspan(1);
  return {levels.begin(), levels.end()};
}

// Every NVRTC that jitrun works with knows these.
std::vector<std::string> default_gpu_archs() { return {"sm_75", "sm_80", "sm_90"}; }

}  // namespace jitrun
