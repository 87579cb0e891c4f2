// Several functions from one source, and the variables that its `__global__` kernels share.
#pragma once

#include <jitrun/function.hpp>

namespace jitrun {

/// A `__constant__` or `__device__` variable.
struct Variable {
  std::string name;
  ElementType element;
  std::int64_t size = 1;  ///< The number of elements.
};

/// Its `__global__` kernels are compiled together, on first use. Copies refer to one module.
class JITRUN_API Module {
 public:
  /// `name`, `ns::name` or `name<float, 16>`. With no name, the source's one entry.
  Function function(std::string_view name = {}) const;
  /// The names of the source's entries: its decorated and `__global__` functions or, with none
  /// of those, the functions that no other calls. The `entry` option narrows them to one.
  std::vector<std::string> entries() const;

  std::vector<Variable> variables() const;
  /// Writes a variable, after the work queued on the GPU. An array may fill only its start.
  void set(std::string_view name, const Arg& value) const;
  /// Reads a variable, or its start, after the work queued on the GPU.
  void get(std::string_view name, const View& destination) const;
  template <Element T>
    requires(!Container<T> && !std::is_const_v<T>)
  void get(std::string_view name, T& destination) const {
    get(name, View(&destination, {1}));
  }

 private:
  friend struct Access;
  class JITRUN_HIDDEN Impl;
  explicit Module(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  detail::Handle<Impl> impl_;
};

}  // namespace jitrun
