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
  for (Buffer& buffer : buffers_) buffer.references = buffer.adopted ? 1 : 0;
  device_.quietly([&] { free_idle(); });
}

void CallArrays::free_idle() {
  std::erase_if(buffers_, [&](const Buffer& buffer) {
    if (buffer.references == 0) device_.api.cuMemFreeAsync(buffer.data, queue_.flush());
    return buffer.references == 0;
  });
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
    void* data = device_.try_allocate_on(queue_.flush(), bytes);
    if (data == nullptr) return nullptr;
    fit = buffers_.insert(fit, Buffer{{0, data, bytes}});
  }
  fit->references = 1;
  window_.add(range_of(*fit));
  return &*fit;
}

void CallArrays::release(abi::Buffer* buffer) { window_.remove(range_of(*buffer)); }

Array CallArrays::adopt(const View& view, abi::Buffer* buffer) {
  std::shared_ptr<void>& memory = static_cast<Buffer*>(buffer)->adopted;
  if (!memory) memory = device_.own(buffer->data);
  return Access::array(Access::on_device(view, device_.ordinal), Place::device, memory);
}

}  // namespace jitrun::cuda
