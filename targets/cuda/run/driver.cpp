#include "targets/cuda/run/driver.h"

#include <jitrun/error.hpp>

#include <dlfcn.h>
#include <pthread.h>
#include <atomic>

#include "runtime/support/text.h"

namespace jitrun::cuda {
namespace {

constexpr int oldest_driver = 12000;
constinit std::atomic<bool> forked = false;

[[noreturn]] void unavailable(const std::string& why) {
  raise<TargetError>("Target \"cuda\" cannot run here: {}", why);
}

void find_functions(Driver& api, void* library) {
  using Version = Status (*)(int*);
  using Lookup = Status (*)(const char*, void**, int, std::uint64_t, int*);
  const auto version = reinterpret_cast<Version>(::dlsym(library, "cuDriverGetVersion"));
  const auto lookup = reinterpret_cast<Lookup>(::dlsym(library, "cuGetProcAddress_v2"));
  if (version != nullptr && version(&api.version) == Status::stub_library) {
    unavailable(
        "libcuda.so.1 is the toolkit's stub, not a driver. Install the NVIDIA driver, or "
        "take the stubs folder off LD_LIBRARY_PATH.");
  }
  if (api.version < oldest_driver) {
    unavailable(fmt::format(
        "the NVIDIA driver supports CUDA {}.{}, but jitrun needs 12.0 or later. Update the driver.",
        api.version / 1000, api.version % 1000 / 10));
  }
  // The driver reports a function that it lacks as a success with a null address.
  const auto find = [&]<class Function>(Function& function, const char* name, int since) {
    constexpr std::uint64_t legacy_default_stream = 1;
    void* address = nullptr;
    if (lookup != nullptr) lookup(name, &address, since, legacy_default_stream, nullptr);
    function = reinterpret_cast<Function>(address);
    return address != nullptr;
  };
#define JITRUN_FIND(name, version, ...)                       \
  if (!find(api.name, #name, version))                        \
    unavailable("the NVIDIA driver lacks the function " #name \
                ". Update or reinstall the "                  \
                "driver.");
  JITRUN_DRIVER_FUNCTIONS(JITRUN_FIND)
#undef JITRUN_FIND
#define JITRUN_FIND(name, version, ...) api.has_pools &= find(api.name, #name, version);
  JITRUN_POOL_FUNCTIONS(JITRUN_FIND)
#undef JITRUN_FIND
  find(api.cuGraphAddDependencies, "cuGraphAddDependencies", 12030);
}

Driver open_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    unavailable(fmt::format(
        "there is no NVIDIA driver ({}). Install one, or use target \"cpu\" or \"parallel\".",
        ::dlerror()));
  }
  Driver api;
  find_functions(api, library);
  Status status = api.cuInit(0);
  if (status == Status::success) status = api.cuDeviceGetCount(&api.device_count);
  if (status == Status::no_device || (status == Status::success && api.device_count == 0)) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    unavailable(
        visible == nullptr
            ? "the driver finds no GPU device. Check nvidia-smi, or use target \"cpu\" or "
              "\"parallel\"."
            : fmt::format(
                  "the driver finds no GPU device, with CUDA_VISIBLE_DEVICES=\"{}\". Unset that, "
                  "or name a device that nvidia-smi lists.",
                  visible));
  }
  if (status != Status::success) {
    unavailable(fmt::format(
        "the NVIDIA driver does not start: {}. Check nvidia-smi. CUDA also fails so in a "
        "process forked after its parent used it.",
        api.describe(status)));
  }
  ::pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return api;
}

}  // namespace

std::string Driver::describe(Status status) const {
  const char* name = nullptr;
  const char* text = nullptr;
  cuGetErrorName(status, &name);
  cuGetErrorString(status, &text);
  if (name == nullptr || text == nullptr)
    return fmt::format("CUDA error {}", static_cast<int>(status));
  return fmt::format("{} ({})", name, text);
}

bool is_forked_child() noexcept { return forked.load(std::memory_order_relaxed); }

const Driver& driver() {
  if (is_forked_child()) {
    unavailable(
        "this process was forked after its parent began to use CUDA, which does not survive "
        "a fork. Fork before the first use, or exec after forking.");
  }
  static const Driver api = open_driver();
  return api;
}

}  // namespace jitrun::cuda
