// Array data whose type is known only at run time.
#pragma once

#include <jitrun/jitrun.hpp>

#include "cli/text.h"

namespace jitrun::cli {

/// Every array here is dense, in C or Fortran order. A number is an array of no dimensions.
struct Named {
  std::string name;
  Array array;
};

template <class T>
concept Complex = requires(T value) { value.imag(); };

/// Calls `use` with a value of the C++ type that `dtype` stands for.
template <class Use>
decltype(auto) with_type(DType dtype, Use use) {
  switch (dtype) {
    case DType::bool_: return use(bool{});
    case DType::int8: return use(std::int8_t{});
    case DType::int16: return use(std::int16_t{});
    case DType::int32: return use(std::int32_t{});
    case DType::int64: return use(std::int64_t{});
    case DType::uint8: return use(std::uint8_t{});
    case DType::uint16: return use(std::uint16_t{});
    case DType::uint32: return use(std::uint32_t{});
    case DType::uint64: return use(std::uint64_t{});
    case DType::float16: return use(_Float16{});
    case DType::float32: return use(float{});
    case DType::float64: return use(double{});
    case DType::complex64: return use(std::complex<float>{});
    case DType::complex128: return use(std::complex<double>{});
    default:
      refuse("the command line has no way to read or write structs or bfloat16; use the library");
  }
}

/// In the order that they have in memory.
template <class T>
std::span<T> elements(const Array& array) {
  return {static_cast<T*>(array.data()), static_cast<std::size_t>(array.size())};
}

inline std::span<std::byte> bytes_of(const Array& array) {
  return {static_cast<std::byte*>(array.data()),
          static_cast<std::size_t>(array.size()) * array.view().type().size};
}

/// Element `k`, counting in C order whatever the layout.
void* element_at(const Array& array, std::int64_t k);
/// Wide enough to hold a value of any type exactly.
std::complex<long double> value_at(const Array& array, std::int64_t k);

/// As "3, 4".
std::string describe(const Dims& shape);
/// As "float32[3, 4]".
std::string describe(const Array& array);

/// Whether its values are whole numbers, as those of bool are too.
inline bool is_integer(DType dtype) { return dtype <= DType::uint64; }
inline bool is_complex(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

/// Every DType but `record`.
inline auto number_types() {
  return std::views::iota(0, static_cast<int>(DType::record)) |
         std::views::transform([](int k) { return static_cast<DType>(k); });
}

}  // namespace jitrun::cli
