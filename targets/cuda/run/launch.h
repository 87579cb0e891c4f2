// One launch of a loop's kernel, with its own copy of the parameters.
#pragma once

#include <span>
#include <vector>

#include "targets/cuda/run/driver.h"

namespace jitrun::cuda {

struct LaunchShape {
  std::array<unsigned, 3> grid{1, 1, 1};
  std::array<unsigned, 3> block{1, 1, 1};
  unsigned shared_bytes = 0;
  /// The kernel waits for the one before by itself, and is small enough to do that on the GPU.
  bool may_start_early = false;

  bool operator==(const LaunchShape&) const = default;
};

class Launch {
 public:
  Launch(KernelHandle kernel, const LaunchShape& shape) : kernel_(kernel), shape_(shape) {
    bytes_.reserve(512);
    starts_.reserve(8);
  }

  void add_parameter(const void* value, std::size_t size) {
    starts_.push_back(bytes_.size());
    const auto* first = static_cast<const std::byte*>(value);
    bytes_.insert(bytes_.end(), first, first + size);
  }

  KernelHandle kernel() const { return kernel_; }
  bool may_start_early() const { return shape_.may_start_early; }
  bool operator==(const Launch&) const = default;

  /// Returns what `use` makes of it in the driver's form.
  auto with_node(const auto& use) const {
    std::vector<const void*> parameters;
    parameters.reserve(starts_.size());
    for (const std::size_t start : starts_) parameters.push_back(&bytes_[start]);
    return use(KernelNode{.kernel = kernel_,
                          .grid = shape_.grid,
                          .block = shape_.block,
                          .shared_bytes = shape_.shared_bytes,
                          .parameters = const_cast<void**>(parameters.data())});
  }

 private:
  KernelHandle kernel_;
  LaunchShape shape_;
  std::vector<std::byte> bytes_;
  std::vector<std::size_t> starts_;
};

}  // namespace jitrun::cuda
