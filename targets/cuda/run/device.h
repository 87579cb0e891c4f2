// One GPU: its primary context, which the host's own CUDA code shares, and its memory.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "runtime/contract/backend.h"
#include "targets/cuda/run/device_memory.h"

namespace jitrun::cuda {

inline constexpr int most_devices = 256;

struct DeviceFacts {
  std::string name;
  int capability = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  int max_shared_bytes = 0;
  std::size_t memory_bytes = 0;
  bool has_pools = false;
  std::array<int, 3> max_block{};
  std::array<int, 3> max_grid{};
};

/// Makes no context. Throws TargetError if there is no such GPU.
DeviceFacts device_facts(int ordinal);

class Device final : public Gpu {
 public:
  /// Devices are made on first use and never destroyed. Throws TargetError.
  static Device& get(int ordinal);

  /// Makes the context current for its lifetime, and then restores the host's. Every driver call
  /// is made within one, where a capture on some other stream forbids nothing. Throws TargetError
  /// once a fault has ruined the context.
  class Scope {
   public:
    explicit Scope(const Device& device);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Driver& api_;
    bool pushed_ = false;
    int capture_mode_ = relaxed_capture;
  };

  /// Runs `release` in a Scope, unless the context is beyond use. For destructors.
  void quietly(const std::function<void()>& release) const noexcept;

  /// Throws KernelError for a kernel's fault, and TargetError for anything else.
  void check(Status status, std::string_view action) const {
    if (status != Status::success) [[unlikely]] {
      fail(status, action);
    }
  }
  /// Names the kernel that a later fault is blamed on. The text must never be freed.
  void note_launch(const char* kernel) { last_launch_.store(kernel, std::memory_order_relaxed); }

  DeviceMemory& memory() const { return *memory_; }

  /// Throws KernelError if a fault has ruined the context, whichever thread met it.
  void report_ruin() const;

  // These need a Scope.
  std::shared_ptr<void> make_stream(unsigned flags);
  std::shared_ptr<void> make_event(unsigned flags);
  bool is_capturing(StreamHandle stream) const {
    int status = 0;
    return stream != nullptr && api.cuStreamIsCapturing(stream, &status) == Status::success &&
           status != 0;
  }
  /// Throws TargetError if `stream` is being captured. `need` completes "because it must".
  void refuse_capture(StreamHandle stream, std::string_view entry, std::string_view need) const;
  void synchronize(StreamHandle stream) const {
    refuse_capture(stream, "this", "wait for the GPU");
    check(api.cuStreamSynchronize(stream), "waiting for the GPU");
  }
  void enqueue_copy(void* to, const void* from, std::size_t bytes, StreamHandle stream) const {
    check(api.cuMemcpyAsync(to, from, bytes, stream), "copying");
  }

  std::shared_ptr<void> allocate(std::size_t bytes, const Stream& stream) override;
  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override;
  void zero(void* data, std::size_t bytes) override;
  void copy(const View& source, const View& destination, const Stream* stream) override;
  std::shared_ptr<void> create_stream() override;
  void wait(const Stream& stream) override;
  bool is_captured(const Stream& stream) override;
  void wait_all() override { memory().drain(); }
  std::shared_ptr<void> record_event(const Stream& stream) override;
  void wait_event(void* event) override;
  void order(const Stream& stream, void* after_event) override;
  double milliseconds_between(void* start_event, void* end_event) override;

  const Driver& api;
  const int ordinal;
  const DeviceFacts facts;

 private:
  explicit Device(int ordinal);
  [[noreturn]] void fail(Status status, std::string_view action) const;

  Context context_ = nullptr;
  StreamHandle zeroing_ = nullptr;
  std::unique_ptr<DeviceMemory> memory_;
  std::atomic<const char*> last_launch_ = "a kernel";
  mutable std::atomic<const std::string*> ruin_ = nullptr;
};

/// What the driver knows of an address.
struct PointerFacts {
  MemoryType type = MemoryType::unknown;
  int device = 0;
  int is_managed = 0;
};
PointerFacts pointer_facts(const void* address);
/// Whether the bus can carry a host view as it lies: it is contiguous, and page-locked.
bool is_pinned_block(const View& host);

}  // namespace jitrun::cuda
