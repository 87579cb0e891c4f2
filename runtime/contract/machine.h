// The hardware that code is compiled for, which need not be this machine's.
#pragma once

#include <string>
#include <vector>

namespace jitrun {

/// A CPU, in LLVM's terms.
struct Processor {
  std::string triple;
  std::string name;
  std::vector<std::string> features;  ///< "+avx2", "-avx512f" and so on.
  bool always_widens = false;         ///< Use SIMD lanes even where scalar code seems faster.
};

struct Machine {
  std::string identity;  ///< Differs wherever the compiler's output might.
  /// With no triple it stands for the one that we run on, which the compiler then fills in.
  Processor processor{};
  std::string gpu_arch{};
  std::string nvrtc_path{};
  std::vector<std::string> toolkit_folders{};  ///< Where the GPU's compiler finds its own headers.
};

}  // namespace jitrun
