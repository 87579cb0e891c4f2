// Direct calls of the driver and of NVRTC.
#include "bench/probes/cuda/bare.h"

#include <fmt/format.h>
#include <nvrtc.h>
#include <stdexcept>
#include <vector>

namespace bench::bare {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

CUdevice first_device() {
  CUdevice device = 0;
  check(cuDeviceGet(&device, 0));
  return device;
}

int attribute(CUdevice_attribute which) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, first_device()));
  return value;
}

}  // namespace

void check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  cuGetErrorName(status, &name);
  throw std::runtime_error(name != nullptr ? name : "unknown CUDA error");
}

void enter_context() {
  check(cuInit(0));
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, first_device()));
  check(cuCtxSetCurrent(context));
}

std::string compile(const std::string& source) {
  static const std::string architecture = fmt::format(
      "--gpu-architecture=sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  std::vector<const char*> flags{architecture.c_str()};
  if (CUDA_VERSION >= 12090) flags.push_back("--no-cache");  // Older versions have none.

  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "bare.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program,
                                                                            nvrtcDestroyProgram);
  check_nvrtc(nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data()));
  std::size_t size = 0;
  check_nvrtc(nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, '\0');
  check_nvrtc(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

Kernel::Kernel(const std::string& cubin, const char* name) {
  CUmodule loaded = nullptr;
  check(cuModuleLoadData(&loaded, cubin.data()));
  module_.reset(loaded);
  check(cuModuleGetFunction(&function_, loaded, name));
}

}  // namespace bench::bare
