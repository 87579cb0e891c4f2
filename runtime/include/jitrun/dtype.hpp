// The types of scalars and of array elements.
#pragma once

#include <jitrun/export.hpp>

#include <bit>
#include <complex>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace jitrun {

enum class DType : std::uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
  record,  ///< A trivially copyable struct, known by its size and alignment alone.
  bfloat16,
};

/// NumPy's name for the type, such as "float32".
JITRUN_API std::string_view name(DType dtype) noexcept;
JITRUN_API std::ostream& operator<<(std::ostream& out, DType dtype);

/// What may be a scalar argument, a result or an array element.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
                  !std::is_same_v<std::remove_cv_t<T>, long double>;

/// A DType together with its layout, which a record needs.
struct JITRUN_API ElementType {
  DType dtype = DType::record;
  std::uint16_t alignment = 1;
  std::uint32_t size = 0;

  constexpr ElementType() = default;
  constexpr ElementType(DType dtype, std::uint32_t size, std::uint16_t alignment)
      : dtype(dtype), alignment(alignment), size(size) {}
  /// Throws ArgumentError for DType::record, whose layout only of<T>() knows.
  ElementType(DType dtype);

  template <Element T>
  static constexpr ElementType of() {
    return {dtype_of<std::remove_cv_t<T>>(), sizeof(T), alignof(T)};
  }

  friend constexpr bool operator==(const ElementType&, const ElementType&) = default;

 private:
  template <class T>
  static constexpr DType dtype_of() {
    if constexpr (std::is_enum_v<T>) {
      return dtype_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_same_v<T, bool>) {
      return DType::bool_;
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
      constexpr DType narrowest = std::is_signed_v<T> ? DType::int8 : DType::uint8;
      return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
    } else {
      if (std::is_same_v<T, __half>) return DType::float16;
      if (std::is_same_v<T, __nv_bfloat16>) return DType::bfloat16;
      if (std::is_same_v<T, float>) return DType::float32;
      if (std::is_same_v<T, double>) return DType::float64;
      if (std::is_same_v<T, std::complex<float>>) return DType::complex64;
      if (std::is_same_v<T, std::complex<double>>) return DType::complex128;
      return DType::record;
    }
  }
};

}  // namespace jitrun
