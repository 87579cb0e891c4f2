#include "cli/data/elements.h"

namespace jitrun::cli {

void* element_at(const Array& array, std::int64_t k) {
  const View& view = array.view();
  auto* address = static_cast<std::byte*>(view.data());
  for (int axis = view.rank() - 1; axis > 0; --axis) {
    address += k % view.shape()[axis] * view.strides()[axis];
    k /= view.shape()[axis];
  }
  return view.rank() == 0 ? address : address + (k * view.strides()[0]);
}

std::complex<long double> value_at(const Array& array, std::int64_t k) {
  return with_type(array.dtype(), [&]<class T>(T) -> std::complex<long double> {
    const T value = *static_cast<const T*>(element_at(array, k));
    if constexpr (Complex<T>) {
      return value;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<long double>(value);
    } else {
      return static_cast<double>(value);
    }
  });
}

std::string describe(const Dims& shape) {
  Words extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  return join(extents);
}

std::string describe(const Array& array) {
  return fmt::format("{}[{}]", name(array.dtype()), describe(array.shape()));
}

}  // namespace jitrun::cli
