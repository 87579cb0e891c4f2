// The processor that code is tuned for.
#pragma once

#include <string>
#include <vector>

namespace jitrun::frontend {

struct HostCpu {
  static constexpr const char* triple = "x86_64-unknown-linux-gnu";
  std::string name;
  std::vector<std::string> features;  ///< "+avx2", "-avx512f" and so on.
  bool always_widens = false;         ///< Even where scalar code seems faster.
};

const HostCpu& host_cpu();

}  // namespace jitrun::frontend
