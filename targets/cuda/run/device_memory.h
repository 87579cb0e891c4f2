// A GPU's memory, and letting go of things that queued work may still use.
//
// Nothing here may ask the context to synchronise or to record an event. That would ruin a stream
// capture that another library has under way, and there is no telling whether it has one.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "targets/cuda/run/driver.h"

namespace jitrun::cuda {

class Device;

/// Only the constructor needs a Device::Scope.
class DeviceMemory {
 public:
  /// Memory for the work that is queued on one stream while this lives. Nothing waits for it.
  class Lease {
   public:
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    /// Its data is null if there is not that much. Needs a Device::Scope throughout.
    Lease(DeviceMemory& memory, StreamHandle stream, std::size_t bytes);
    ~Lease();

    void* data() const { return data_; }
    /// Makes it last, as if it came from allocate().
    std::shared_ptr<void> share();

   private:
    DeviceMemory& memory_;
    StreamHandle stream_;
    std::size_t bytes_;
    void* data_ = nullptr;
    std::shared_ptr<void> shared_;
  };

  explicit DeviceMemory(Device& device);

  /// It is ready for any stream at once. Once dropped, it serves again only after all the work that
  /// is queued then. Throws TargetError.
  std::shared_ptr<void> allocate(std::size_t bytes);
  /// The same, for memory that the GPU is known to have finished with by the time that it is
  /// dropped.
  std::shared_ptr<void> allocate_scratch(std::size_t bytes);
  [[noreturn]] void refuse(std::size_t bytes) const;

  /// If `stream` is being captured, makes `object` live as long as that graph and its copies.
  void tie_to_capture(StreamHandle stream, std::shared_ptr<const void> object);

  /// Waits for all the work queued on the GPU, and then frees what had been dropped.
  void drain();
  /// The same, and gives back to the driver all that is not in use.
  void release();

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  std::optional<void*> try_take(StreamHandle stream, std::size_t bytes);
  Block take(std::size_t bytes);
  void give_back(void* data, StreamHandle stream) const;
  std::shared_ptr<void> own(Block block);
  void drop(Block block);
  void count_in_use(std::int64_t change);

  Device& device_;
  const Driver& api_;
  const std::size_t most_kept_;
  PoolHandle pool_ = nullptr;  // Some virtual GPUs have none.
  StreamHandle stream_ = nullptr;
  std::atomic<std::int64_t> in_use_ = 0;

  std::mutex mutex_;
  std::vector<Block> dropped_;
  std::size_t dropped_bytes_ = 0;
  std::vector<std::shared_ptr<const void>> untied_;  // What graphs have let go of.
};

}  // namespace jitrun::cuda
