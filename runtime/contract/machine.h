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

/// The hardware that a bundle holds some code for, or that a machine offers.
struct Platform {
  std::string cpu{};     ///< A level, such as "x86-64-v3".
  std::string gpu{};     ///< An architecture, such as "sm_90", or none.
  int cuda_version = 0;  ///< The major one, of NVRTC or of the driver.

  bool operator==(const Platform&) const = default;
};

// targets/platforms.cpp has these.

/// The more, the better `code` uses the hardware `here`. It is 0 if it cannot run there.
int fitness(const Platform& code, const Platform& here);
std::string describe(const Platform& platform);
/// The lowest first. Throws OptionError for a name that is no level.
std::vector<std::string> in_order_of_level(std::vector<std::string> cpus);
std::vector<std::string> default_cpu_levels();
std::vector<std::string> default_gpu_archs();

/// Machine::parameter_bytes before CUDA 12.1, and before sm_70.
inline constexpr int few_parameter_bytes = 4096;

struct Machine {
  std::string identity;  ///< Differs wherever the compiler's output might.
  /// With no triple it stands for the one that we run on, which the compiler then fills in.
  Processor processor{};
  std::string gpu_arch{};
  int parameter_bytes = 32'764;  ///< The most that a GPU's kernel can be given.
  std::string nvrtc_path{};
  std::vector<std::string> toolkit_folders{};  ///< Where the GPU's compiler finds its own headers.
  Platform platform{};                         ///< Empty unless the code is for a bundle.

  bool is_for_bundle() const { return !platform.cpu.empty(); }
};

}  // namespace jitrun
