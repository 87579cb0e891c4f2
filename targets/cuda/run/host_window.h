// Lets the host half of a cuda function read and write arrays that are on the GPU.
//
// Reads fetch a page and keep it until the next kernel. Writes collect, and exactly the bytes
// written go across before the next kernel or fetch. All of it is in order on the call's stream.
#pragma once

#include "runtime/arrays/layout.h"
#include "targets/cuda/run/launch_queue.h"

namespace jitrun::cuda {

/// Needs a Device::Scope throughout.
class HostWindow {
 public:
  /// `prepare` runs once, before the first access to any array.
  HostWindow(Device& device, const Invocation& invocation, LaunchQueue& queue,
             std::function<void()> prepare)
      : device_(device), invocation_(invocation), queue_(queue), prepare_(std::move(prepare)) {}

  /// abi::Services::locate.
  void* locate(void* address, std::size_t size, abi::Use use);
  /// For an array that the call makes, and frees.
  void add(ByteRange range);
  void remove(ByteRange range);
  /// Queues the pending writes and forgets what was read: a kernel follows, or the call ends.
  void release();

 private:
  struct Region {
    ByteRange range;
    std::unique_ptr<std::byte[]> storage{};  // Made on first use; untouched pages cost nothing.
    std::byte* mirror = nullptr;
    std::vector<bool> fetched{};
    std::vector<ByteRange> written{};  // As offsets.
    std::size_t compact_at = 0;
  };

  void find_regions();
  void fetch(Region& region, std::size_t page);
  static void note_write(Region& region, ByteRange bytes);
  void flush(Region& region);

  Device& device_;
  const Invocation& invocation_;
  LaunchQueue& queue_;
  std::function<void()> prepare_;
  bool has_arguments_ = false;
  ByteRange hull_;  // Around all regions.
  std::vector<Region> regions_;
};

}  // namespace jitrun::cuda
