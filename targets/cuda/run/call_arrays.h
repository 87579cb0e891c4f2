// The arrays that one call makes on the GPU. All that touches them is in order on the call's
// stream, so one's memory can serve the next at once, and nothing waits.
#pragma once

#include <list>

#include "targets/cuda/run/host_window.h"

namespace jitrun::cuda {

/// Needs a Device::Scope throughout.
class CallArrays {
 public:
  /// `catch_up` queues any loop that the call is holding back.
  CallArrays(Device& device, LaunchQueue& queue, HostWindow& window, std::function<void()> catch_up)
      : device_(device), queue_(queue), window_(window), catch_up_(std::move(catch_up)) {}
  CallArrays(const CallArrays&) = delete;
  CallArrays& operator=(const CallArrays&) = delete;
  ~CallArrays();

  // abi::Services::allocate and abi::Services::release.
  abi::Buffer* allocate(long bytes);
  void release(abi::Buffer* buffer);

  /// See jitrun::Adopt. The Array is on the GPU.
  Array adopt(const View& view, abi::Buffer* buffer) const;

 private:
  struct Buffer : abi::Buffer {
    Buffer(DeviceMemory& memory, StreamHandle stream, long bytes)
        : abi::Buffer{0, nullptr, bytes}, lease(memory, stream, bytes) {
      data = lease.data();
    }

    DeviceMemory::Lease lease;
  };

  void free_idle();

  Device& device_;
  LaunchQueue& queue_;
  HostWindow& window_;
  std::function<void()> catch_up_;
  std::list<Buffer> buffers_;  // Those with no reference are idle.
};

}  // namespace jitrun::cuda
