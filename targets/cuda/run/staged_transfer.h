// Takes host arrays to the GPU, back, or both, in pieces that travel at the same time.
//
// The driver copies pageable memory through a pinned buffer on one thread, at a fifth of what the
// bus can carry. So large copies go through our own pinned buffers, on several threads.
#pragma once

#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

/// One array's part in a staged transfer, as rows: runs of elements, in C order.
struct StagedArray {
  View host;
  std::byte* packed;          ///< On the GPU, for all of the view's elements.
  std::int64_t first = 0;     ///< The element that starts row 0.
  std::int64_t row_size = 1;  ///< Rows may reach past either end of the view.
  bool goes_in = false, comes_out = false;
};

/// Needs a Device::Scope. It is ordered with no stream, so the GPU's side must be ready.
class StagedTransfer {
 public:
  struct Piece {
    std::int64_t first = 0, last = 0;  ///< Rows.
    explicit operator bool() const { return first < last; }
  };
  /// Queues what happens to a piece between its way in and its way out. Called on any thread.
  using Work = std::function<void(Piece, StreamHandle)>;

  /// Pieces are multiples of `grain` rows.
  StagedTransfer(Device& device, std::vector<StagedArray> staged, std::int64_t rows,
                 std::int64_t grain = 1);

  /// How many rows travel at the same time: 0 if they are too few to split, or too long.
  std::int64_t rows_at_once() const { return lanes_ * piece_rows_; }

  /// Returns the bytes moved, once all have arrived. A stop request leaves the later pieces out.
  std::int64_t run(const Work& work = {}, const std::stop_token& stop = {});

 private:
  class Lane;
  struct Span;

  Span span_of(std::size_t item, Piece piece, std::byte* buffer) const;
  void send(Piece piece, std::byte* buffer, StreamHandle stream, const Work& work);
  void receive(Piece piece, std::byte* buffer) const;
  void run_lane(const Lane& lane, const Work& work, const std::stop_token& stop);

  Device& device_;
  std::vector<StagedArray> staged_;
  std::vector<bool> is_pinned_;        // And contiguous, so that it needs no buffer.
  std::vector<std::int64_t> offsets_;  // Of each in a buffer, for each row of a piece.
  std::int64_t rows_;
  std::int64_t piece_rows_ = 0;
  int lanes_ = 0;
  std::atomic<std::int64_t> next_row_ = 0, bytes_moved_ = 0;
};

}  // namespace jitrun::cuda
