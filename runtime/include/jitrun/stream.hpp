// Ordering and timing of work on a GPU.
#pragma once

#include <jitrun/export.hpp>

#include <memory>

struct CUstream_st;  // What cudaStream_t and CUstream point to.

namespace jitrun {

/// A point in a stream. Copies refer to the same point.
class JITRUN_API Event {
 public:
  /// Blocks until the work before this point has ended.
  void wait() const;
  /// Waits, then returns the GPU's time from `start` to this point.
  double milliseconds_since(const Event& start) const;

 private:
  friend class Stream;
  Event(std::shared_ptr<void> handle, int device) : handle_(std::move(handle)), device_(device) {}

  std::shared_ptr<void> handle_;
  int device_;
};

/// A queue of GPU work. Copies refer to the same queue.
class JITRUN_API Stream {
 public:
  /// CUDA's legacy default stream.
  Stream() = default;
  /// Borrows the host's own cudaStream_t or CUstream.
  Stream(CUstream_st* handle, int device = 0) noexcept : handle_(handle), device_(device) {}
  /// A new stream, which runs beside other streams and in order with the default one.
  static Stream create(int device = 0);

  /// For cuBLAS, cuFFT and the like.
  CUstream_st* handle() const noexcept { return handle_; }

  /// Whether work that is queued now goes into a CUDA graph instead.
  bool is_capturing() const;

  /// Blocks until the work queued so far has ended.
  void wait() const;
  /// Marks the end of the work queued so far.
  Event record() const;
  /// Makes work queued from now on start after `event`. Does not block.
  void after(const Event& event) const;

 private:
  friend struct Access;

  CUstream_st* handle_ = nullptr;
  int device_ = 0;
  std::shared_ptr<void> owner_;
};

}  // namespace jitrun
