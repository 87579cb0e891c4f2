// Kernel source as the system's g++ compiles it, at -O0 and with none of jitrun.
#pragma once

#include "tests/support/support.h"

namespace jitrun::test {

class Reference {
 public:
  /// `source` has `prange`, as a plain range, and the standard headers that kernels use most.
  explicit Reference(std::string_view source);

  /// The value of an `extern "C"` variable.
  template <class T>
  T get(const std::string& name) const {
    return *static_cast<T*>(find(name));
  }

 private:
  void* find(const std::string& name) const;

  std::unique_ptr<void, int (*)(void*)> library_;
};

}  // namespace jitrun::test
