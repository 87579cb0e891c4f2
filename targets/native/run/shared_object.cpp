#include "targets/native/run/shared_object.h"

#include <jitrun/error.hpp>

#include <dlfcn.h>
#include <atomic>

#include "runtime/support/fork_guard.h"
#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun::native {
namespace {

// dlopen returns the old library for a path that it has seen, and descriptor numbers come round
// again. So each load spells a serial number into the path, in steps that lead nowhere.
std::string unique_path(const Descriptor& file) {
  static std::atomic<std::uint64_t> loads = 0;
  std::string path = "/proc/self/fd/";
  for (std::uint64_t serial = ++loads; serial != 0; serial /= 2)
    path += serial % 2 != 0 ? "./" : "/";
  return path + std::to_string(file.get());
}

int unload(void* handle) {
  const ForkGuard guard;
  return ::dlclose(handle);
}

}  // namespace

SharedObject::SharedObject(std::string_view bytes, const abi::Services& services)
    : handle_(
          ::dlopen(unique_path(memory_file("jitrun-kernel", bytes)).c_str(), RTLD_NOW | RTLD_LOCAL),
          unload) {
  const auto find = [&](const char* symbol) {
    void* address = handle_ ? ::dlsym(handle_.get(), symbol) : nullptr;
    if (address == nullptr) {
      raise<TargetError>(
          "cannot load compiled code: {}. jitrun needs /proc, and executable memory files.",
          ::dlerror());
    }
    return address;
  };
  entry_ = reinterpret_cast<abi::Entry>(find(abi::entry_symbol));
  initializer_ = reinterpret_cast<void (*)()>(::dlsym(handle_.get(), abi::initializer_symbol));
  std::atomic_ref(*static_cast<const abi::Services**>(find(abi::services_symbol)))
      .store(&services, std::memory_order_relaxed);
}

}  // namespace jitrun::native
