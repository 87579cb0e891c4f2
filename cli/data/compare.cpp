#include "cli/data/compare.h"

#include <cmath>
#include <cstring>

#include "cli/data/numbers.h"

namespace jitrun::cli {
namespace {

using Wide = std::complex<long double>;

Dims without_ones(const Dims& shape) {
  Dims kept;
  for (const std::int64_t extent : shape) {
    if (extent != 1) kept.push_back(extent);
  }
  return kept;
}

bool is_identical(const Array& a, const Array& b) {
  return a.dtype() == b.dtype() && a.view().strides() == b.view().strides() &&
         std::memcmp(a.data(), b.data(), bytes_of(a).size()) == 0;
}

long double magnitude(Wide value) {
  return value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
}

// Infinite where only one is NaN.
long double gap(long double a, long double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? INFINITY : a - b;
}

std::string subscript(const Dims& shape, std::int64_t k) {
  Dims index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = k % shape[axis];
    k /= shape[axis];
  }
  return shape.size() == 0 ? "" : fmt::format("[{}]", describe(index));
}

}  // namespace

double usual_error(DType dtype) {
  if (is_integer(dtype)) return 0;
  if (dtype == DType::float16) return 1e-3;
  return dtype == DType::float32 || dtype == DType::complex64 ? 1e-5 : 1e-7;
}

double mean_magnitude(const Array& array) {
  long double sum = 0;
  for (std::int64_t k = 0; k < array.size(); ++k) {
    const long double size = magnitude(value_at(array, k));
    if (std::isfinite(size)) sum += size;
  }
  return sum == 0 ? 0 : static_cast<double>(sum / array.size());
}

std::optional<std::string> difference(const Named& actual, const Array& expected,
                                      const Tolerance& tolerance) {
  const auto& [name, array] = actual;
  if (without_ones(array.shape()) != without_ones(expected.shape())) {
    return fmt::format("{} has the shape [{}], not [{}]", name, describe(array.shape()),
                       describe(expected.shape()));
  }
  if (is_identical(array, expected)) return std::nullopt;

  const std::int64_t count = array.size();
  std::int64_t wrong = 0;
  std::int64_t worst = 0;
  std::pair<long double, long double> worst_error;  // Over what is allowed, and then in itself.
  for (std::int64_t k = 0; k < count; ++k) {
    const Wide got = value_at(array, k);
    const Wide wanted = value_at(expected, k);
    const long double error =
        magnitude({gap(got.real(), wanted.real()), gap(got.imag(), wanted.imag())});
    const long double size = magnitude(wanted);
    const long double allowed =
        tolerance.absolute + (std::isfinite(size) ? tolerance.relative * size : 0);
    if (error <= allowed) continue;
    ++wrong;
    if (const std::pair ranked(error / allowed, error); ranked > worst_error) {
      worst_error = ranked;
      worst = k;
    }
  }
  if (wrong == 0) return std::nullopt;

  std::string text = fmt::format("{}{} is {}, not {}", name, subscript(array.shape(), worst),
                                 number_text(array.dtype(), element_at(array, worst)),
                                 number_text(expected.dtype(), element_at(expected, worst)));
  if (std::isfinite(worst_error.first)) {
    text += fmt::format(": off by {:.3g}, where {:.3g} is allowed",
                        static_cast<double>(worst_error.second),
                        static_cast<double>(worst_error.second / worst_error.first));
  }
  if (count > 1) text += fmt::format(" (the worst; {} of {} elements differ)", wrong, count);
  return text;
}

}  // namespace jitrun::cli
