// The driver copies pageable memory through a pinned buffer on one thread, at a fifth of what the
// bus can carry. So large copies go through our own pinned buffers, on several threads.
#include "targets/cuda/run/transfer.h"

#include <cstring>

#include "runtime/arrays/copy.h"
#include "runtime/arrays/layout.h"
#include "targets/cuda/run/spares.h"
#include "targets/native/run/processor.h"
#include "targets/native/run/thread_pool.h"

namespace jitrun::cuda {
namespace {

constexpr std::size_t piece_bytes = 1 << 20;
constexpr int most_lanes = 16;

// One thread's way across. While one buffer is on the bus, the thread works on the other.
struct Lane {
  explicit Lane(Device& device) : memory(device.allocate_pinned(2 * piece_bytes)) {
    device.check(device.api.cuStreamCreate(&stream, stream_non_blocking), "making a stream");
    for (EventHandle& event : crossed) {
      device.check(device.api.cuEventCreate(&event, event_without_timing), "making an event");
    }
  }
  std::byte* buffer(int side) const {
    return static_cast<std::byte*>(memory.get()) + (side * piece_bytes);
  }

  std::shared_ptr<void> memory;
  StreamHandle stream = nullptr;
  EventHandle crossed[2] = {};
};

class StagedCopy {
 public:
  StagedCopy(Device& device, const View& host, void* packed)
      : device_(device),
        host_(host),
        packed_(static_cast<std::byte*>(packed)),
        size_(host.type().size),
        piece_(static_cast<std::int64_t>(piece_bytes) / size_) {}

  void upload() {
    on_lanes([&](const Lane& lane) {
      int side = 0;
      for (Piece piece = take(); piece; piece = take(), side ^= 1) {
        wait(lane.crossed[side]);
        gather(host_, piece.first, piece.last, lane.buffer(side));
        send(lane, side, packed_ + (piece.first * size_), lane.buffer(side), piece);
      }
      device_.synchronize(lane.stream);
    });
  }

  void download() {
    on_lanes([&](const Lane& lane) {
      Piece arriving;
      for (int side = 0;; side ^= 1) {
        const Piece next = take();
        if (next) send(lane, side, lane.buffer(side), packed_ + (next.first * size_), next);
        if (arriving) {
          wait(lane.crossed[side ^ 1]);
          scatter(lane.buffer(side ^ 1), host_, arriving.first, arriving.last);
        }
        if (!next) return;
        arriving = next;
      }
    });
  }

 private:
  struct Piece {
    std::int64_t first = 0, last = 0;
    explicit operator bool() const { return first < last; }
  };

  Piece take() {
    const std::int64_t first = next_.fetch_add(piece_);
    return {first, std::min(first + piece_, host_.size())};
  }
  void send(const Lane& lane, int side, void* to, const void* from, Piece piece) const {
    device_.enqueue_copy(to, from, (piece.last - piece.first) * size_, lane.stream);
    device_.check(device_.api.cuEventRecord(lane.crossed[side], lane.stream), "copying");
  }
  void wait(EventHandle event) const {
    device_.check(device_.api.cuEventSynchronize(event), "copying");
  }

  void on_lanes(const std::function<void(const Lane&)>& work) {
    static const int cores = native::usable_cores();
    const auto lanes =
        std::min<std::int64_t>({most_lanes, cores, (host_.size() + piece_ - 1) / piece_});
    std::exception_ptr failure;
    std::atomic_flag failed;
    native::run_on_threads(static_cast<int>(lanes), [&](int) {
      try {
        const Device::Scope scope(device_);
        auto lane = Spares<Lane>::of(device_).take();
        if (!lane) lane = std::make_unique<Lane>(device_);
        work(*lane);
        Spares<Lane>::of(device_).give_back(std::move(lane));
      } catch (...) {
        if (!failed.test_and_set()) failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  Device& device_;
  const View& host_;
  std::byte* packed_;
  std::int64_t size_;   // Of an element.
  std::int64_t piece_;  // In elements.
  std::atomic<std::int64_t> next_ = 0;
};

bool is_worth_staging(const View& host) {
  if (byte_size(host) <= piece_bytes || host.type().size > piece_bytes) return false;
  return !is_contiguous(host) || pointer_facts(host.data()).type != MemoryType::host;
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
  if (is_worth_staging(host)) {
    device.synchronize(stream);
    StagedCopy(device, host, packed).upload();
  } else if (is_contiguous(host)) {
    device.enqueue_copy(packed, host.data(), byte_size(host), stream);
  } else {
    std::vector<std::byte> bytes(byte_size(host));
    gather(host, 0, host.size(), bytes.data());
    device.enqueue_copy(packed, bytes.data(), bytes.size(), stream);
    device.synchronize(stream);
  }
}

void download(Device& device, const void* packed, const View& host, StreamHandle stream) {
  if (is_worth_staging(host)) {
    device.synchronize(stream);
    StagedCopy(device, host, const_cast<void*>(packed)).download();
  } else if (is_contiguous(host)) {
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
