#include "targets/cuda/run/transfer.h"

#include <numeric>

#include "runtime/arrays/copy.h"
#include "runtime/arrays/layout.h"
#include "targets/cuda/run/staged_transfer.h"

namespace jitrun::cuda {
namespace {

// Returns false if the driver does as well by itself.
bool try_staging(Device& device, const StagedArray& staged, StreamHandle stream) {
  StagedTransfer transfer(device, {staged}, staged.host.size());
  if (transfer.rows_at_once() == 0 || is_pinned_block(staged.host)) return false;
  device.synchronize(stream);
  transfer.run();
  return true;
}

// Whether it may hold a `true` that is not 1, which CUDA C++ would take for a number.
bool has_unusual_bools(const View& host) {
  if (host.dtype() != DType::bool_) return false;
  if (!is_contiguous(host)) return true;
  const std::span bytes(static_cast<const std::uint8_t*>(host.data()), byte_size(host));
  return std::reduce(bytes.begin(), bytes.end(), std::uint8_t{0}, std::bit_or<>()) > 1;
}

// A strided array on the GPU, with all the bytes that it spans, as an array on the host.
class HostImage {
 public:
  HostImage(Device& device, const View& original, StreamHandle stream)
      : device_(device), stream_(stream), bytes_(byte_range(original).size()) {
    const std::size_t lead =
        reinterpret_cast<std::uintptr_t>(original.data()) - byte_range(original).begin;
    origin_ = static_cast<std::byte*>(original.data()) - lead;
    view = View(bytes_.data() + lead, original.type(), original.shape(), original.strides());
    download(device, origin_, bytes_, stream);
  }
  void write_back() const { upload(device_, bytes_, origin_, stream_); }

  View view;

 private:
  Device& device_;
  StreamHandle stream_;
  std::vector<std::byte> bytes_;
  std::byte* origin_;
};

}  // namespace

void upload(Device& device, const View& host, void* packed, StreamHandle stream) {
  const StagedArray staged{
      .host = host, .packed = static_cast<std::byte*>(packed), .goes_in = true};
  const bool needs_mending = has_unusual_bools(host);
  if (!needs_mending && try_staging(device, staged, stream)) return;
  if (!needs_mending && is_contiguous(host)) {
    device.enqueue_copy(packed, host.data(), byte_size(host), stream);
  } else {
    std::vector<std::byte> bytes(byte_size(host));
    gather(host, 0, host.size(), bytes.data());
    if (needs_mending) {
      for (std::byte& value : bytes) value = std::byte{value != std::byte{0}};
    }
    device.enqueue_copy(packed, bytes.data(), bytes.size(), stream);
    device.synchronize(stream);
  }
}

void download(Device& device, const void* packed, const View& host, StreamHandle stream) {
  const StagedArray staged{.host = host,
                           .packed = static_cast<std::byte*>(const_cast<void*>(packed)),
                           .comes_out = true};
  if (try_staging(device, staged, stream)) return;
  if (is_contiguous(host)) {
    device.enqueue_copy(host.data(), packed, byte_size(host), stream);
  } else {
    std::vector<std::byte> bytes(byte_size(host));
    device.enqueue_copy(bytes.data(), packed, bytes.size(), stream);
    device.synchronize(stream);
    scatter(bytes.data(), host, 0, host.size());
  }
}

void copy_views(Device& device, const View& source, const View& destination, StreamHandle stream) {
  const bool both = source.on_device() && destination.on_device();
  if (source.on_device() &&
      (!is_contiguous(source) || (both && byte_range(source).meets(byte_range(destination))))) {
    const HostImage image(device, source, stream);
    if (both) return copy_views(device, image.view, destination, stream);
    copy_elements(image.view, destination, nullptr);
  } else if (destination.on_device() && !is_contiguous(destination)) {
    const HostImage image(device, destination, stream);
    if (both) {
      download(device, source.data(), image.view, stream);
    } else {
      copy_elements(source, image.view, nullptr);
    }
    image.write_back();
  } else if (both) {
    device.enqueue_copy(destination.data(), source.data(), byte_size(source), stream);
  } else if (source.on_device()) {
    download(device, source.data(), destination, stream);
  } else {
    upload(device, source, destination.data(), stream);
  }
}

}  // namespace jitrun::cuda
