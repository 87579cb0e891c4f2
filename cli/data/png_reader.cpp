#include "cli/data/png_reader.h"

#include <png.h>
#include <limits>

#include "cli/data/guarded.h"

namespace jitrun::cli {
namespace {

// libpng's simplified API would convert the levels by the file's gamma, so this uses the full one.
// Its callbacks throw, and the exceptions pass through libpng, which expects a longjmp there.
class PngDecoder {
 public:
  explicit PngDecoder(Input& input)
      : input_(input),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &input, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // As uint8 or uint16.
  Array decode(bool has_channel_axis) {
    if (info_ == nullptr) input_.complain("out of memory");
    read_header();
    const int passes = choose_transforms();
    const std::size_t rows = png_get_image_height(png_, info_);
    const int channels = png_get_channels(png_, info_);
    Dims shape{rows, png_get_image_width(png_, info_)};
    if (channels > 1 || has_channel_axis) shape.push_back(channels);
    Array levels =
        guarded_array(png_get_bit_depth(png_, info_) == 16 ? DType::uint16 : DType::uint8, shape);

    auto* const first_row = static_cast<png_byte*>(levels.data());
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t row = 0; row < rows; ++row) {
        png_read_row(png_, first_row + (row * row_bytes), nullptr);
      }
    }
    png_read_end(png_, nullptr);
    return levels;
  }

 private:
  [[noreturn]] static void on_error(png_struct* png, const char* message) {
    static_cast<Input*>(png_get_error_ptr(png))
        ->complain(fmt::format("it is damaged: {}", message));
  }
  // Warnings are of chunks that do not affect the levels, such as a colour profile.
  static void on_warning(png_struct*, const char*) {}
  static void on_read(png_struct* png, png_byte* bytes, std::size_t count) {
    static_cast<Input*>(png_get_io_ptr(png))->read(std::as_writable_bytes(std::span(bytes, count)));
  }

  void read_header() {
    png_set_read_fn(png_, &input_, on_read);
    png_byte signature[8] = {};
    if (input_.left() >= sizeof signature) on_read(png_, signature, sizeof signature);
    if (png_sig_cmp(signature, 0, sizeof signature) != 0)
      input_.complain("it is not a PNG picture");
    png_set_sig_bytes(png_, sizeof signature);
    png_read_info(png_, info_);
  }

  // Asks for 8 or 16 bits a sample, in our byte order. Returns the number of passes over the rows.
  int choose_transforms() {
    const int colour_type = png_get_color_type(png_, info_);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(png_);
    if (colour_type == PNG_COLOR_TYPE_GRAY) png_set_expand_gray_1_2_4_to_8(png_);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return passes;
  }

  Input& input_;
  png_struct* png_;
  png_info* info_;
};

template <class Level, class T>
void convert_levels(const Input& input, std::span<const Level> levels, std::span<T> values) {
  constexpr Level white = std::numeric_limits<Level>::max();
  if constexpr (std::is_same_v<T, bool>) {
    std::ranges::transform(levels, values.begin(), [](Level level) { return level != 0; });
  } else if constexpr (!std::is_integral_v<T>) {
    const auto share = [](Level level) {
      return static_cast<T>(static_cast<double>(level) / white);
    };
    std::ranges::transform(levels, values.begin(), share);
  } else if constexpr (std::in_range<T>(white)) {
    std::ranges::copy(levels, values.begin());
  } else {
    input.complain(fmt::format("its levels run up to {}, which {} cannot hold", white,
                               name(ElementType::of<T>().dtype)));
  }
}

}  // namespace

Array read_png(Input& input, const PictureRequest& request) {
  Array levels = PngDecoder(input).decode(request.has_channel_axis);
  if (!request.dtype || request.dtype == levels.dtype()) return levels;
  Array values = guarded_array(*request.dtype, levels.shape());
  with_type(values.dtype(), [&]<class T>(T) {
    if (levels.dtype() == DType::uint8) {
      convert_levels<std::uint8_t>(input, elements<std::uint8_t>(levels), elements<T>(values));
    } else {
      convert_levels<std::uint16_t>(input, elements<std::uint16_t>(levels), elements<T>(values));
    }
  });
  return values;
}

}  // namespace jitrun::cli
