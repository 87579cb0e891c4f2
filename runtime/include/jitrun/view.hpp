// A borrowed, strided array in host or GPU memory.
#pragma once

#include <jitrun/dtype.hpp>
#include <jitrun/error.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>

namespace jitrun {

inline constexpr int max_rank = 16;

/// A shape or a list of strides: `{rows, columns}`, or any range of integers.
class Dims {
 public:
  template <std::integral... Int>
  Dims(Int... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }
  template <std::ranges::input_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  Dims(const Range& values) {
    for (const auto value : values) push_back(static_cast<std::int64_t>(value));
  }
  // Copies touch only the values in use: a View is copied on every call.
  Dims(const Dims& other) noexcept { *this = other; }
  Dims& operator=(const Dims& other) noexcept {  // NOLINT(bugprone-unhandled-self-assignment)
    size_ = other.size_;
    if (size_ > 0) values_[0] = other.values_[0];
    for (int k = 1; k < size_; ++k) values_[k] = other.values_[k];
    return *this;
  }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) throw ArgumentError("an array may have at most 16 dimensions");
    values_[size_++] = value;
  }
  int size() const noexcept { return size_; }
  std::int64_t operator[](int k) const noexcept { return values_[k]; }
  std::int64_t& operator[](int k) noexcept { return values_[k]; }
  const std::int64_t* begin() const noexcept { return values_; }
  const std::int64_t* end() const noexcept { return values_ + size_; }

  friend bool operator==(const Dims& a, const Dims& b) noexcept {
    bool same = a.size_ == b.size_;
    for (int k = 0; same && k < a.size_; ++k) same = a[k] == b[k];
    return same;
  }

 private:
  int size_ = 0;
  std::int64_t values_[max_rank];
};

/// A std::vector, std::span, std::array, C array or the like.
template <class Range>
concept Container = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                    Element<std::ranges::range_value_t<Range>>;

/// The memory is the caller's to keep alive. A view of const memory is input only.
/// Strides are in bytes and default to C order.
class JITRUN_API View {
 public:
  View() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero both Dims

  template <Container Range>
  View(Range&& range) noexcept
      : data_(const_cast<void*>(static_cast<const void*>(std::ranges::data(range)))),
        type_(ElementType::of<std::ranges::range_value_t<Range>>()),
        read_only_(std::is_const_v<std::remove_pointer_t<decltype(std::ranges::data(range))>>),
        shape_(std::ranges::size(range)),
        strides_(type_.size) {}

  template <Element T>
  View(T* data, const Dims& shape, const Dims& strides = {})
      : View(data, ElementType::of<T>(), shape, strides) {}

  /// Typed at run time.
  View(void* data, ElementType type, const Dims& shape, const Dims& strides = {});
  View(const void* data, ElementType type, const Dims& shape, const Dims& strides = {})
      : View(const_cast<void*>(data), type, shape, strides) {
    read_only_ = 1;
  }

  /// As the constructors above, for GPU memory such as cudaMalloc's.
  template <class T>
  static View device(T* data, const Dims& shape, const Dims& strides = {}) {
    return View(data, shape, strides).on(some_device);
  }
  template <class T>
  static View device(T* data, ElementType type, const Dims& shape, const Dims& strides = {}) {
    return View(data, type, shape, strides).on(some_device);
  }

  void* data() const noexcept { return data_; }
  ElementType type() const noexcept { return type_; }
  DType dtype() const noexcept { return type_.dtype; }
  int rank() const noexcept { return shape_.size(); }
  const Dims& shape() const noexcept { return shape_; }
  const Dims& strides() const noexcept { return strides_; }
  bool read_only() const noexcept { return read_only_ != 0; }
  bool on_device() const noexcept { return device_ != no_device; }
  /// The number of elements.
  std::int64_t size() const noexcept {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape_) count *= extent;
    return count;
  }

 private:
  friend struct Access;
  static constexpr int no_device = -2;
  static constexpr int some_device = -1;  // The driver is asked which, at each call.

  View on(int device) const noexcept {
    View view = *this;
    view.device_ = device;
    return view;
  }

  void* data_ = nullptr;
  ElementType type_;
  int read_only_ =
      0;  // As a bool it is stored as a byte and loaded as a word, which stalls a call.
  int device_ = no_device;
  Dims shape_;
  Dims strides_;
};

}  // namespace jitrun
