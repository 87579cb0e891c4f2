// A compiled function, loaded into this process.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/abi.h"

namespace jitrun::native {

/// Loads from memory, so the cache folder may be mounted noexec, and unloads when destroyed.
class SharedObject {
 public:
  /// Throws TargetError. `services` must outlive this.
  SharedObject(std::string_view bytes, const abi::Services& services);

  /// Runs the initialisers of the source's globals, which may use the services.
  void initialize() const {
    if (initializer_ != nullptr) initializer_();
  }
  void call(const abi::Slot* arguments, void* result) const { entry_(arguments, result); }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  abi::Entry entry_ = nullptr;
  void (*initializer_)() = nullptr;
};

}  // namespace jitrun::native
