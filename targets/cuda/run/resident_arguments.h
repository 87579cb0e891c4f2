// Puts a call's arrays on the GPU for as long as the call lasts.
#pragma once

#include <forward_list>

#include "runtime/arrays/layout.h"
#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

/// Needs a Device::Scope throughout.
class ResidentArguments {
 public:
  /// Copies host arrays in, and points their slots at the copies. Throws ArgumentError for a device
  /// array that this GPU cannot reach.
  ResidentArguments(Device& device, const Invocation& invocation, const Stream& stream);
  ResidentArguments(const ResidentArguments&) = delete;
  ResidentArguments& operator=(const ResidentArguments&) = delete;
  ~ResidentArguments();

  /// Copies writable host arrays back. With none of those to wait for, and unless `must_wait`, it
  /// leaves the call running and tells the Result so.
  void finish(bool must_wait);

 private:
  // Arrays that overlap share one copy, so that they are the same memory on the GPU too.
  struct Copy {
    ByteRange range;
    std::vector<std::size_t> arguments;
    std::shared_ptr<void> memory{};
    std::byte* start = nullptr;
    bool packed = false;  // It holds one array's elements, without the gaps between them.
    Dims strides{};
  };

  const View& view(std::size_t k) const;
  void check_reachable(std::size_t k) const;
  void add(std::size_t k);
  void copy_in(Copy& copy);
  void copy_out(const Copy& copy, std::size_t k);

  Device& device_;
  const Invocation& invocation_;
  const Stream& stream_;
  std::forward_list<Copy> copies_;
  std::int64_t bytes_moved_ = 0;
  double milliseconds_ = 0;
};

}  // namespace jitrun::cuda
