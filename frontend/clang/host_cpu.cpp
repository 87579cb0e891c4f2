#include "frontend/clang/host_cpu.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <algorithm>

namespace jitrun::frontend {

const HostCpu& host_cpu() {
  static const HostCpu& cpu = *new HostCpu([] {
    HostCpu found{llvm::sys::getHostCPUName().str(), {}};
    if (found.name == "generic") found.name = "x86-64";
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      found.features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
    }
    std::ranges::sort(found.features, std::greater());  // Removals first: they take others along.
    return found;
  }());
  return cpu;
}

}  // namespace jitrun::frontend
