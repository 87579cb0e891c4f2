#include "targets/cuda/run/call_arrays.h"

#include "runtime/access.h"

namespace jitrun::cuda {
namespace {

ByteRange range_of(const abi::Buffer& buffer) {
  const auto begin = reinterpret_cast<std::uintptr_t>(buffer.data);
  return {begin, begin + buffer.bytes};
}

}  // namespace

CallArrays::~CallArrays() {
  if (buffers_.empty()) return;
  device_.quietly([&] { queue_.flush(); });
}

void CallArrays::free_idle() {
  queue_.flush();
  std::erase_if(buffers_, [](const Buffer& buffer) { return buffer.references == 0; });
}

abi::Buffer* CallArrays::allocate(long bytes) {
  const auto is_idle = [](const Buffer& buffer) { return buffer.references == 0; };
  auto fit = std::ranges::find_if(buffers_, [&](const Buffer& buffer) {
    return is_idle(buffer) && bytes <= buffer.bytes && buffer.bytes <= bytes + (bytes / 4) + 4096;
  });
  if (fit == buffers_.end()) {
    // The small ones are what keeps a loop of loops from calling the driver.
    constexpr long most_idle_bytes = 64 << 20;
    long idle_bytes = 0;
    for (const Buffer& buffer : buffers_) idle_bytes += is_idle(buffer) ? buffer.bytes : 0;
    if (idle_bytes > most_idle_bytes) {
      catch_up_();
      free_idle();
    }
    fit = buffers_.emplace(buffers_.end(), device_.memory(), queue_.flush(), bytes);
    if (fit->data == nullptr) return buffers_.erase(fit), nullptr;
  }
  fit->references = 1;
  window_.add(range_of(*fit));
  return &*fit;
}

void CallArrays::release(abi::Buffer* buffer) { window_.remove(range_of(*buffer)); }

Array CallArrays::adopt(const View& view, abi::Buffer* buffer) const {
  return Access::array(Access::on_device(view, device_.ordinal), Place::device,
                       static_cast<Buffer*>(buffer)->lease.share());
}

}  // namespace jitrun::cuda
