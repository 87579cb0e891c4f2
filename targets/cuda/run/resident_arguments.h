// Puts a call's arrays on the GPU for as long as the call lasts.
#pragma once

#include <forward_list>

#include "runtime/arrays/layout.h"
#include "targets/cuda/run/staged_transfer.h"

namespace jitrun::cuda {

/// The rows that a loop goes through, and the arrays of which each iteration keeps to its own row.
struct Rows {
  struct Array {
    const void* data;  ///< Row 0, on the GPU.
    std::int64_t pitch;
  };

  std::int64_t first, count;
  std::int64_t grain;  ///< Rows that must stay together.
  std::vector<Array> arrays{};
};

/// Needs a Device::Scope throughout.
class ResidentArguments {
 public:
  /// Makes room for the host arrays, and points their slots at it. The one at `output` is going to
  /// be overwritten. Throws ArgumentError for a device array that this GPU cannot reach.
  ResidentArguments(Device& device, const Invocation& invocation, const Stream& stream,
                    const void* output = nullptr);
  ResidentArguments(const ResidentArguments&) = delete;
  ResidentArguments& operator=(const ResidentArguments&) = delete;
  ~ResidentArguments();

  /// Whether there are host arrays that have yet to cross.
  bool wait_on_host() const { return !copies_.empty() && !crossed_; }
  /// Copies those in.
  void copy_in();
  /// Instead, as the call's only work: has `work` done on each piece of `rows`, between that
  /// piece's way in and its way out. Declines if fewer than `fewest_at_once` rows would be under
  /// way.
  bool stage(const Rows& rows, std::int64_t fewest_at_once, const StagedTransfer::Work& work,
             const std::stop_token& stop);

  /// Copies writable host arrays back. With none of those to wait for, and unless `must_wait`, it
  /// leaves the call running and tells the Result so.
  void finish(bool must_wait);

 private:
  // Arrays that overlap share one copy, so that they are the same memory on the GPU too.
  struct Copy {
    ByteRange range;
    std::vector<std::size_t> arguments;
    std::shared_ptr<void> memory{};
    std::byte* start = nullptr;
    bool packed = false;  // It holds one array's elements, without the gaps between them.
    Dims strides{};
    bool is_staged = false;
  };

  const View& view(std::size_t k) const;
  void check_reachable(std::size_t k) const;
  void add(std::size_t k);
  View source_of(const Copy& copy) const;
  bool is_read(const Copy& copy) const;
  void make_room(Copy& copy);
  std::optional<StagedArray> as_staged(const Copy& copy, const Rows& rows) const;
  void copy_out(const Copy& copy, std::size_t k);

  Device& device_;
  const Invocation& invocation_;
  const Stream& stream_;
  const void* output_;
  std::forward_list<Copy> copies_;
  bool crossed_ = false;
  std::int64_t bytes_moved_ = 0;
  double milliseconds_ = 0;
};

}  // namespace jitrun::cuda
