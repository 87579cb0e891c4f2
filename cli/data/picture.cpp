#include "cli/data/picture.h"

#include <png.h>
#include <algorithm>
#include <cmath>

#include "cli/data/guarded.h"

namespace jitrun::cli {
namespace {

constexpr std::int64_t longest_side = 1'000'000;  // libpng's limit.

std::int64_t channels_of(const Array& array) {
  return array.shape().size() == 3 ? array.shape()[2] : 1;
}

struct Scale {
  long double black = 0;
  long double white = 1;
};

Scale scale_of(const Array& array) {
  long double least = INFINITY;
  long double greatest = -INFINITY;
  for (std::int64_t k = 0; k < array.size(); ++k) {
    const long double value = value_at(array, k).real();
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  if (least >= 0 && greatest <= 1) return {};
  // A picture of one value is white, or black if the value is negative.
  if (least == greatest) return {std::min(least, 0.0L), std::max(greatest, 0.0L)};
  return {least, greatest};
}

// NaN is black, and each infinity is at its end of the range.
Array to_levels(const Array& array) {
  const auto [black, white] = scale_of(array);
  Array levels = Array::empty(DType::uint8, array.shape());
  for (std::int64_t k = 0; k < array.size(); ++k) {
    const auto share = static_cast<double>((value_at(array, k).real() - black) / (white - black));
    elements<std::uint8_t>(levels)[k] = share > 0 ? std::lround(255 * std::min(share, 1.0)) : 0;
  }
  return levels;
}

}  // namespace

const char* png_objection(const Array& array) {
  const Dims& shape = array.shape();
  if (shape.size() < 2 || shape.size() > 3 || channels_of(array) > 4) {
    return "a picture is rows x columns, or rows x columns x 1 to 4 channels";
  }
  if (array.size() == 0 || std::max(shape[0], shape[1]) > longest_side) {
    return "each side of a picture is from 1 to 1000000 pixels";
  }
  return is_complex(array.dtype()) ? "a picture has no complex numbers" : nullptr;
}

std::string png_rescaling(const Array& array) {
  if (array.dtype() == DType::uint8) return "";
  const auto [black, white] = scale_of(array);
  return fmt::format("its {} values are rescaled to 8 bits, with {:g} as black and {:g} as white",
                     name(array.dtype()), static_cast<double>(black), static_cast<double>(white));
}

bool write_png(std::FILE* file, const Array& array) {
  constexpr png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                     PNG_FORMAT_RGBA};
  const Array levels = array.dtype() == DType::uint8 ? in_c_order(array) : to_levels(array);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(array.shape()[1]),
                  .height = static_cast<png_uint_32>(array.shape()[0]),
                  .format = formats[channels_of(array) - 1]};
  errno = EFBIG;  // The cause if libpng gives up without a failed write.
  return png_image_write_to_stdio(&image, file, 0, levels.data(), 0, nullptr) != 0;
}

}  // namespace jitrun::cli
