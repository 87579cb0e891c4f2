#include "targets/cuda/run/staged_transfer.h"

#include <algorithm>

#include "runtime/arrays/layout.h"
#include "targets/cuda/run/pool.h"
#include "targets/host/cores.h"
#include "targets/host/thread_pool.h"

namespace jitrun::cuda {
namespace {

constexpr std::int64_t piece_bytes = 1 << 20;
constexpr int most_lanes = 16;

}  // namespace

// One thread's way across. While one buffer is on the bus, the thread works on the other.
class StagedTransfer::Lane {
 public:
  explicit Lane(Device& device)
      : memory_(device.allocate_pinned(2 * piece_bytes)),
        stream_(device.make_stream(stream_non_blocking)),
        arrived_(
            {device.make_event(event_without_timing), device.make_event(event_without_timing)}) {}

  std::byte* buffer(int side) const {
    return static_cast<std::byte*>(memory_.get()) + (side * piece_bytes);
  }
  StreamHandle stream() const { return static_cast<StreamHandle>(stream_.get()); }
  EventHandle arrived(int side) const { return static_cast<EventHandle>(arrived_[side].get()); }

 private:
  std::shared_ptr<void> memory_, stream_;
  std::array<std::shared_ptr<void>, 2> arrived_;
};

// One array's elements within a piece.
struct StagedTransfer::Span {
  std::int64_t first, last;
  std::byte* on_gpu;
  std::byte* pinned;
  std::int64_t bytes;
};

StagedTransfer::StagedTransfer(Device& device, std::vector<StagedArray> staged, std::int64_t rows,
                               std::int64_t grain)
    : device_(device), staged_(std::move(staged)), rows_(rows) {
  std::int64_t row_bytes = 0;
  for (const StagedArray& item : staged_) {
    offsets_.push_back(row_bytes);
    row_bytes += item.row_size * item.host.type().size;
  }
  piece_rows_ = row_bytes == 0 ? 0 : piece_bytes / row_bytes / grain * grain;
  if (piece_rows_ == 0 || rows <= piece_rows_) return;
  static const int cores = host::usable_cores();
  lanes_ =
      static_cast<int>(std::min<std::int64_t>({most_lanes, cores, ((rows - 1) / piece_rows_) + 1}));
  for (const StagedArray& item : staged_) is_pinned_.push_back(is_pinned_block(item.host));
}

StagedTransfer::Span StagedTransfer::span_of(std::size_t item, Piece piece,
                                             std::byte* buffer) const {
  const StagedArray& staged = staged_[item];
  const auto element = [&](std::int64_t row) {
    return std::clamp<std::int64_t>(staged.first + (row * staged.row_size), 0, staged.host.size());
  };
  const std::int64_t first = element(piece.first), last = element(piece.last);
  const std::int64_t size = staged.host.type().size;
  std::byte* pinned = is_pinned_[item]
                          ? static_cast<std::byte*>(staged.host.data()) + (first * size)
                          : buffer + (offsets_[item] * piece_rows_);
  return {first, last, staged.packed + (first * size), pinned, (last - first) * size};
}

void StagedTransfer::send(Piece piece, std::byte* buffer, StreamHandle stream, const Work& work) {
  for (std::size_t k = 0; k < staged_.size(); ++k) {
    const Span span = span_of(k, piece, buffer);
    if (!staged_[k].goes_in || span.bytes == 0) continue;
    if (!is_pinned_[k]) gather(staged_[k].host, span.first, span.last, span.pinned);
    device_.enqueue_copy(span.on_gpu, span.pinned, span.bytes, stream);
    bytes_moved_ += span.bytes;
  }
  if (work) work(piece, stream);
  for (std::size_t k = 0; k < staged_.size(); ++k) {
    const Span span = span_of(k, piece, buffer);
    if (!staged_[k].comes_out || span.bytes == 0) continue;
    device_.enqueue_copy(span.pinned, span.on_gpu, span.bytes, stream);
    bytes_moved_ += span.bytes;
  }
}

void StagedTransfer::receive(Piece piece, std::byte* buffer) const {
  for (std::size_t k = 0; k < staged_.size(); ++k) {
    const Span span = span_of(k, piece, buffer);
    if (staged_[k].comes_out && span.bytes != 0 && !is_pinned_[k])
      scatter(span.pinned, staged_[k].host, span.first, span.last);
  }
}

void StagedTransfer::run_lane(const Lane& lane, const Work& work, const std::stop_token& stop) {
  Piece arriving;
  for (int side = 0;; side ^= 1) {
    const std::int64_t first = stop.stop_requested() ? rows_ : next_row_.fetch_add(piece_rows_);
    const Piece leaving{first, std::min(first + piece_rows_, rows_)};
    if (leaving) {
      send(leaving, lane.buffer(side), lane.stream(), work);
      device_.check(device_.api.cuEventRecord(lane.arrived(side), lane.stream()), "copying");
    }
    if (arriving) {
      device_.check(device_.api.cuEventSynchronize(lane.arrived(side ^ 1)), "copying");
      receive(arriving, lane.buffer(side ^ 1));
    }
    if (!leaving) return;
    arriving = leaving;
  }
}

std::int64_t StagedTransfer::run(const Work& work, const std::stop_token& stop) {
  std::exception_ptr failure;
  std::atomic_flag failed;
  host::run_on_threads(lanes_, [&](int) {
    try {
      const Device::Scope scope(device_);
      // After a failure the lane is dropped, which waits for whatever it had queued.
      auto lane = Pool<Lane>::of(device_).take();
      if (!lane) lane = std::make_unique<Lane>(device_);
      run_lane(*lane, work, stop);
      Pool<Lane>::of(device_).give_back(std::move(lane));
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  device_.report_ruin();
  if (failure) std::rethrow_exception(failure);
  return bytes_moved_;
}

}  // namespace jitrun::cuda
