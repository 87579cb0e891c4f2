// The C library reuses small buffers well. A large one it would get from the system each time, and
// then each of its pages would cost a fault, so the latest few of those are kept.
#include "targets/cpu/run/array_pool.h"

#include <jitrun/error.hpp>

#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <mutex>

#include "runtime/access.h"

namespace jitrun::cpu {
namespace {

constexpr long smallest_kept = 128 << 10;
constexpr std::size_t most_kept_buffers = 16;

struct LargeBuffer : abi::Buffer {
  Array memory;
};

long physical_bytes() {
  static const long bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return bytes;
}

// Nothing waits for its lock, which a thread may have held when the process forked.
class IdleBuffers {
 public:
  LargeBuffer* take(long bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return nullptr;
    const auto fit = std::ranges::find_if(buffers_, [&](const auto& buffer) {
      return bytes <= buffer->bytes && buffer->bytes <= bytes + (bytes / 4);
    });
    if (fit == buffers_.end()) return nullptr;
    LargeBuffer* buffer = fit->release();
    buffers_.erase(fit);
    bytes_ -= buffer->bytes;
    return buffer;
  }

  void keep(std::unique_ptr<LargeBuffer> buffer) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    bytes_ += buffer->bytes;
    buffers_.push_front(std::move(buffer));
    for (; buffers_.size() > most_kept_buffers || bytes_ > physical_bytes() / 16;
         buffers_.pop_back())
      bytes_ -= buffers_.back()->bytes;
  }

 private:
  std::mutex mutex_;
  std::list<std::unique_ptr<LargeBuffer>> buffers_;  // The latest first.
  long bytes_ = 0;
};

IdleBuffers& idle_buffers() {
  static auto& buffers = *new IdleBuffers;
  return buffers;
}

abi::Buffer* allocate_large(long bytes) {
  if (LargeBuffer* buffer = idle_buffers().take(bytes)) {
    buffer->references = 1;
    return buffer;
  }
  // The system might promise more than it has, and end the process later.
  if (bytes > physical_bytes()) return nullptr;
  const Array memory = Array::empty(DType::uint8, {bytes});
  return new LargeBuffer{{1, memory.data(), bytes}, memory};
}

}  // namespace

abi::Buffer* allocate_buffer(long bytes) noexcept {
  if (bytes >= smallest_kept) {
    try {
      return allocate_large(bytes);
    } catch (const std::exception&) {
      return nullptr;
    }
  }
  std::size_t room = bytes + abi::buffer_alignment;
  auto* buffer = static_cast<abi::Buffer*>(std::malloc(sizeof(abi::Buffer) + room));
  if (buffer == nullptr) return nullptr;
  void* data = buffer + 1;
  return new (buffer) abi::Buffer{1, std::align(abi::buffer_alignment, bytes, data, room), bytes};
}

void release_buffer(abi::Buffer* buffer) noexcept {
  if (buffer->bytes < smallest_kept) return std::free(buffer);
  idle_buffers().keep(std::unique_ptr<LargeBuffer>(static_cast<LargeBuffer*>(buffer)));
}

Array adopt_buffer(const View& view, abi::Buffer* buffer) {
  const auto drop = [](abi::Buffer* owned) {
    if (--std::atomic_ref(owned->references) == 0) release_buffer(owned);
  };
  return Access::array(view, Place::host, std::shared_ptr<abi::Buffer>(buffer, drop));
}

}  // namespace jitrun::cpu
