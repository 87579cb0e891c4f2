#include "frontend/clang/host_cpu.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <algorithm>

#include "runtime/support/simd_request.h"

namespace jitrun::frontend {

const HostCpu& host_cpu() {
  static const HostCpu& cpu = *new HostCpu([] {
    HostCpu found{llvm::sys::getHostCPUName().str(), {}};
    if (found.name == "generic") found.name = "x86-64";
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      found.features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
    }
    std::ranges::sort(found.features, std::greater());  // Removals first: they take others along.

    const SimdRequest request = read_simd_request();
    const auto has = [&](const char* feature) {
      return llvm::is_contained(found.features, feature);
    };
    if (request.cap == SimdCap::sse4 && has("+avx")) found = {"x86-64-v2", {}};
    if (request.cap == SimdCap::avx2 && has("+avx512f")) found = {"x86-64-v3", {}};
    found.always_widens = request.always;
    return found;
  }());
  return cpu;
}

}  // namespace jitrun::frontend
