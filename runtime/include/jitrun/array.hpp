// An array that owns its memory, on the host or on a GPU.
#pragma once

#include <jitrun/stream.hpp>
#include <jitrun/view.hpp>

#include <memory>
#include <span>
#include <utility>

struct DLManagedTensor;

namespace jitrun {

enum class Place : std::uint8_t {
  host,
  pinned,  ///< Page-locked host memory, which crosses to a GPU fastest.
  device,
};

/// Copies of an Array share its memory, which is freed once the last is gone and the GPU work
/// queued before then has ended.
class JITRUN_API Array {
 public:
  /// Has no elements, and nor has one that was moved from.
  Array() noexcept : view_(no_elements()) {}
  Array(const Array&) = default;
  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(const Array&) = default;
  Array& operator=(Array&& other) noexcept {
    view_ = std::exchange(other.view_, no_elements());
    place_ = std::exchange(other.place_, Place::host);
    memory_ = std::move(other.memory_);
    return *this;
  }
  ~Array() = default;

  /// A new array in C order. `device` is the GPU's ordinal.
  static Array empty(ElementType type, const Dims& shape, Place place = Place::host,
                     int device = 0);
  static Array zeros(ElementType type, const Dims& shape, Place place = Place::host,
                     int device = 0);

  /// Takes `tensor` over without a copy. If this throws, `tensor` is still the caller's.
  static Array from_dlpack(DLManagedTensor* tensor);
  /// Shares the memory, with all queued GPU work done, until the tensor's deleter is called.
  DLManagedTensor* to_dlpack() const;

  const View& view() const noexcept { return view_; }
  operator const View&() const noexcept { return view_; }
  void* data() const noexcept { return view_.data(); }
  DType dtype() const noexcept { return view_.dtype(); }
  const Dims& shape() const noexcept { return view_.shape(); }
  std::int64_t size() const noexcept { return view_.size(); }
  Place place() const noexcept { return place_; }

  /// Copies all elements, after the work queued on the GPU. The types must agree, and so must
  /// the shapes, unless one side is flat and has as many elements.
  void copy_to(const View& destination) const;
  void copy_from(const View& source) const;
  /// The same, in order on `stream`. Between contiguous pinned and device memory these return
  /// at once; both sides must then stay alive until the stream has passed this point.
  void copy_to(const View& destination, const Stream& stream) const;
  void copy_from(const View& source, const Stream& stream) const;

 private:
  friend class Arg;
  friend struct Access;
  Array(const View& view, Place place, std::shared_ptr<void> memory)
      : view_(view), place_(place), memory_(std::move(memory)) {}
  static View no_elements() noexcept { return std::span<std::uint8_t>(); }

  View view_;
  Place place_ = Place::host;
  std::shared_ptr<void> memory_;
};

/// A copy of `source` in the memory of GPU `device`.
JITRUN_API Array to_device(const View& source, int device = 0);

/// Waits for the GPUs that are in use, and gives back the memory that jitrun keeps for later
/// arrays.
JITRUN_API void release_device_memory();

}  // namespace jitrun
