// Compiled code, loaded into this process.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/contract/abi.h"
#include "runtime/contract/artifact.h"

namespace jitrun::host {

/// Loads from memory, so the cache folder may be mounted noexec, and unloads when destroyed.
class SharedObject {
 public:
  /// Throws TargetError. `services` must outlive this. With `for_tools`, it loads from a file in
  /// the temporary folder and leaves that there, for a debugger or a profiler to read.
  SharedObject(std::string_view bytes, const abi::Services& services, bool for_tools = false);

  /// Runs the initialisers of the source's globals, which may use the services and those functions.
  void initialize(std::span<const HostFunction> functions = {}) const {
    for (const HostFunction& function : functions) {
      if (function.address != nullptr) provide(function.variable().c_str(), function.address);
    }
    if (initializer_ != nullptr) initializer_();
  }
  /// For a jit function.
  void call(const abi::Slot* arguments, void* result) const { entry_(arguments, result); }

  /// Null if the code exports no such symbol.
  void* find(const char* symbol) const;
  /// Sets an exported variable, if the code has it.
  template <class T>
  void provide(const char* symbol, T* value) const {
    if (void* variable = find(symbol))
      __atomic_store_n(static_cast<T**>(variable), value, __ATOMIC_RELAXED);
  }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  abi::Entry entry_ = nullptr;
  void (*initializer_)() = nullptr;
};

}  // namespace jitrun::host
