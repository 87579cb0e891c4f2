// What one argument is, as far as that can decide which code serves it.
#pragma once

#include "python/binding/elements.h"

namespace jitrun::python {

/// Its members fill one word, so that calls are quick to compare.
struct ArgumentKind {
  static constexpr std::int8_t scalar = -1, none = -2;

  DType dtype = DType::record;
  std::int8_t rank = scalar;
  std::uint16_t unit_axes = 0;  ///< Bit k is set if extent k is 1. Bit 0 is for the int 1, too.
  bool read_only = false;
  bool negative = false;
  bool on_device = false;
  bool is_packed = false;  ///< In C order, with no gaps.

  friend bool operator==(ArgumentKind a, ArgumentKind b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  }
};

/// The addresses from an array's lowest byte to just past its highest.
struct Reach {
  Reach() = default;
  explicit Reach(const View& view) {
    begin = reinterpret_cast<std::uintptr_t>(view.data());
    end = begin + view.type().size;
    for (int k = 0; k < view.rank(); ++k) {
      if (view.shape()[k] == 0) {
        begin = end = 0;
        return;
      }
      (view.strides()[k] < 0 ? begin : end) += (view.shape()[k] - 1) * view.strides()[k];
    }
  }
  bool meets(const Reach& other) const { return begin < other.end && other.begin < end; }

  std::uintptr_t begin, end;
};

// These take what Arg's constructors do.
inline ArgumentKind kind_of_argument(std::nullptr_t) { return {.rank = ArgumentKind::none}; }
inline ArgumentKind kind_of_argument(std::int64_t value) {
  return {.dtype = DType::int64, .unit_axes = value == 1, .negative = value < 0};
}
template <Element T>
ArgumentKind kind_of_argument(T) {
  return {.dtype = ElementType::of<T>().dtype};
}
inline ArgumentKind kind_of_argument(const void* value, ElementType type) {
  static_assert(std::endian::native == std::endian::little);
  const auto* bytes = static_cast<const std::int8_t*>(value);
  return {.dtype = type.dtype, .negative = kind_of(type.dtype) == 'i' && bytes[type.size - 1] < 0};
}

inline ArgumentKind kind_of_argument(const View& view) {
  unsigned unit_axes = 0;
  bool is_packed = true;
  std::int64_t bytes = view.type().size;
  for (int k = view.rank() - 1; k >= 0; --k) {
    const std::int64_t extent = view.shape()[k];
    unit_axes |= unsigned{extent == 1} << k;
    is_packed &= extent == 1 || view.strides()[k] == bytes;
    bytes *= extent;
  }
  return {.dtype = view.dtype(),
          .rank = static_cast<std::int8_t>(view.rank()),
          .unit_axes = static_cast<std::uint16_t>(unit_axes),
          .read_only = view.read_only(),
          .on_device = view.on_device(),
          .is_packed = is_packed || bytes == 0};
}

}  // namespace jitrun::python
