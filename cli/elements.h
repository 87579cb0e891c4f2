// Array data whose type is known only at run time.
#pragma once

#include <jitrun/jitrun.hpp>

#include <fmt/format.h>

namespace jitrun::cli {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw ArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

/// An array in any layout, and the memory behind it.
struct Data {
  Array memory;
  View view;

  Data() = default;
  Data(const Array& array) : memory(array), view(array.view()) {}
  Data(Array memory, const View& view) : memory(std::move(memory)), view(view) {}

  /// The same elements in C order; a copy only if they are not so already.
  Array in_c_order() const {
    if (view.strides() == memory.view().strides() && view.shape() == memory.shape()) return memory;
    Array copy = Array::empty(view.type(), view.shape());
    copy.copy_from(view);
    return copy;
  }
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
    default: refuse("the command line has no way to read or write structs; use the library");
  }
}

template <class T>
std::span<T> elements(const Array& array) {
  return {static_cast<T*>(array.data()), static_cast<std::size_t>(array.size())};
}

/// Every DType but `record`.
inline auto number_types() {
  return std::views::iota(0, static_cast<int>(DType::record)) |
         std::views::transform([](int k) { return static_cast<DType>(k); });
}

}  // namespace jitrun::cli
