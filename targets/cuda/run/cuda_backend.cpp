#include "targets/cuda/run/cuda_backend.h"

#include "runtime/support/text.h"
#include "targets/cuda/run/gpu_function.h"
#include "targets/cuda/run/gpu_kernels.h"
#include "targets/cuda/run/survey.h"
#include "targets/cuda/run/toolkit.h"
#include "targets/host/arch/arch.h"

namespace jitrun::cuda {
namespace {

std::string own_architecture(int device) {
  try {
    return fmt::format("sm_{}", device_facts(device).capability);
  } catch (const TargetError& error) {
    raise<TargetError>("{} To compile without a GPU, set the arch option, such as arch=sm_90.",
                       error.what());
  }
}

class CudaBackend final : public Backend {
 public:
  const char* device_name(const Settings& settings) const override {
    return Device::get(settings.device).facts.name.c_str();
  }

  std::vector<Fact> survey() const override { return survey_installation(); }

  Machine machine(const Settings& settings) const override {
    const bool for_own_gpu = settings.arch.empty();
    const std::string arch = for_own_gpu ? own_architecture(settings.device) : settings.arch;
    const Toolkit toolkit = find_toolkit(newest_nvrtc_for(
        std::stoi(arch.substr(3)), for_own_gpu ? std::optional(driver().version) : std::nullopt));
    // Within a major version a cubin loads on any driver, which PTX would not.
    if (for_own_gpu && driver().version / 1000 < toolkit.major_version) {
      raise<TargetError>(
          "Target \"cuda\" cannot run here: NVRTC is of CUDA {0}, but the driver supports only "
          "CUDA {1}.{2}. Update the driver, or set CUDA_HOME to a CUDA {1} toolkit.{3}",
          toolkit.major_version, driver().version / 1000, driver().version % 1000 / 10,
          driver().version / 1000 == 12 ? " The wheel's extra jitrun[cuda12] brings one." : "");
    }
    const int parameter_bytes =
        for_own_gpu && driver().version < 12010 ? few_parameter_bytes : Machine().parameter_bytes;
    return {.identity = fmt::format("{} {} {} {}", arch, parameter_bytes,
                                    host::processor_identity(), toolkit.identity),
            .gpu_arch = arch,
            .parameter_bytes = parameter_bytes,
            .nvrtc_path = toolkit.nvrtc,
            .toolkit_folders = toolkit.header_folders};
  }

  Machine machine_for(const Platform& platform, const Settings& settings) const override {
    const std::string& arch = settings.arch.empty() ? platform.gpu : settings.arch;
    const Toolkit toolkit = find_toolkit(newest_nvrtc_for(std::stoi(arch.substr(3)), std::nullopt));
    Machine machine = host::machine_of_level(platform.cpu);
    machine.identity = fmt::format("{} {} {}", arch, machine.identity, toolkit.identity);
    machine.gpu_arch = arch;
    machine.nvrtc_path = toolkit.nvrtc;
    machine.toolkit_folders = toolkit.header_folders;
    machine.platform = {platform.cpu, arch, toolkit.major_version};
    return machine;
  }

  // With the arch option there need be no GPU. Loading the code is what finds fault with one.
  Platform platform(const Settings& settings) const override {
    const std::string cpu(host::own_level());
    if (!settings.arch.empty()) return {cpu, settings.arch, std::numeric_limits<int>::max()};
    return {cpu, own_architecture(settings.device), driver().version / 1000};
  }

  std::unique_ptr<Callable> load_function(const Artifact& artifact, const Settings& settings,
                                          const Log& log) const override {
    return load_gpu_function(Device::get(settings.device), artifact, settings, log);
  }

  std::unique_ptr<Launchable> load_kernels(const Artifact& artifact,
                                           const Settings& settings) const override {
    return load_gpu_kernels(Device::get(settings.device), artifact);
  }
};

}  // namespace

const Backend& backend() {
  static const CudaBackend& instance = *new CudaBackend;
  return instance;
}

}  // namespace jitrun::cuda
