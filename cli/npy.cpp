// A file is a magic string, a version, the length of a header, the header as a Python dictionary,
// and then the elements:
//
//   \x93NUMPY 1 0 118 {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
#include "cli/npy.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "cli/values.h"

namespace jitrun::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

// Such as "f8", without the byte order.
std::string type_code(DType dtype) {
  return fmt::format("{}{}", name(dtype)[0], ElementType(dtype).size);
}

class NpyReader {
 public:
  explicit NpyReader(const std::filesystem::path& path)
      : path_(path), file_(path, std::ios::binary) {
    std::error_code error;
    left_ = std::filesystem::file_size(path, error);
    if (error || !file_) complain(error ? error.message() : std::generic_category().message(errno));
  }

  Data read() {
    read_header();
    const std::string_view descr = field("descr", "'\"", "'\"");
    const DType dtype = find_dtype(descr);
    Dims shape;
    for (std::string_view extent : split(field("shape", "(", ")"), ',')) {
      if (extent.ends_with('L')) extent.remove_suffix(1);  // Python 2's long.
      if (extent.find_first_not_of(' ') == std::string_view::npos) continue;
      shape.push_back(
          read_count(extent, fmt::format("{}: each extent in the header", path_.string())));
    }
    const std::string_view order = field("fortran_order", "TF", ",}");
    if (!order.starts_with("rue") && !order.starts_with("alse")) complain("its header is damaged");

    check_size(dtype, shape);
    const bool reversed = order.starts_with("rue");
    const Array stored = Array::empty(dtype, reversed ? reverse(shape) : shape);
    take(static_cast<char*>(stored.data()), stored.size() * stored.view().type().size);
    normalize(stored, descr.starts_with('>'));
    if (!reversed) return stored;
    return {stored, View(stored.data(), dtype, shape, reverse(stored.view().strides()))};
  }

 private:
  [[noreturn]] void complain(std::string_view problem) const {
    refuse("cannot read {}: {}", path_.string(), problem);
  }

  static Dims reverse(const Dims& dims) {
    return std::views::reverse(std::span(dims.begin(), dims.end()));
  }

  void take(char* into, std::size_t bytes) {
    if (!file_.read(into, static_cast<std::streamsize>(bytes))) complain("the file ends early");
    left_ -= bytes;
  }

  void read_header() {
    char start[8] = {};
    if (left_ >= sizeof start) take(start, sizeof start);
    if (std::string_view(start, magic.size()) != magic) complain("it is not a .npy file");
    if (start[6] < 1 || start[6] > 3)
      complain(fmt::format("its format version is {}, not 1, 2 or 3", int{start[6]}));
    std::uint32_t length = 0;
    take(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
    if (length > left_) complain("the file ends within its header");
    header_.resize(length);
    take(header_.data(), length);
  }

  // What stands between an opener and a closer, after `key`.
  std::string_view field(std::string_view key, std::string_view openers,
                         std::string_view closers) const {
    constexpr auto none = std::string::npos;
    const std::size_t at = header_.find(key);
    const std::size_t open =
        at == none ? none : header_.find_first_not_of(": ", at + key.size() + 1);
    if (open != none && key == "descr" && header_[open] == '[')
      complain("it holds a structured array, not numbers");
    const std::size_t close = open == none ? none : header_.find_first_of(closers, open + 1);
    if (close == none || openers.find(header_[open]) == none)
      complain(fmt::format("its header has no valid '{}'", key));
    return std::string_view(header_).substr(open + 1, close - open - 1);
  }

  DType find_dtype(std::string_view descr) const {
    const std::string_view code =
        descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    for (const DType dtype : number_types()) {
      if (code == type_code(dtype)) return dtype;
    }
    complain(code.starts_with('O')
                 ? "it holds Python objects, not numbers"
                 : fmt::format("its type '{}' is not one that kernels take", descr));
  }

  // Before any memory is taken for it.
  void check_size(DType dtype, const Dims& shape) const {
    double bytes = ElementType(dtype).size;
    for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
    if (bytes > static_cast<double>(left_)) {
      complain(fmt::format("it is truncated: {}[{}] takes {:.0f} bytes, but {} follow the header",
                           name(dtype), fmt::join(shape, ", "), bytes, left_));
    }
  }

  static void normalize(const Array& array, bool big_endian) {
    const ElementType type = array.view().type();
    const std::span bytes(static_cast<unsigned char*>(array.data()), array.size() * type.size);
    // A complex number's halves are swapped each on its own, and its alignment is one half's size.
    for (auto word = bytes.begin(); big_endian && word != bytes.end(); word += type.alignment) {
      std::reverse(word, word + type.alignment);
    }
    if (type.dtype == DType::bool_) {
      for (unsigned char& byte : bytes) byte = static_cast<unsigned char>(byte != 0);
    }
  }

  const std::filesystem::path& path_;
  std::ifstream file_;
  std::uintmax_t left_ = 0;
  std::string header_;
};

}  // namespace

Data read_npy(const std::filesystem::path& path) { return NpyReader(path).read(); }

bool write_npy(std::FILE* file, const Array& array) {
  const std::size_t size = array.view().type().size;
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size == 1 ? '|' : '<', type_code(array.dtype()), fmt::join(array.shape(), ", "),
                  array.shape().size() == 1 ? "," : "");
  const std::size_t before_header = magic.size() + 4;
  header.append(63 - ((before_header + header.size()) % 64), ' ').append("\n");
  const std::string start = std::string(magic) + '\1' + '\0' +
                            static_cast<char>(header.size() % 256) +
                            static_cast<char>(header.size() / 256) + header;
  return std::fwrite(start.data(), 1, start.size(), file) == start.size() &&
         std::cmp_equal(std::fwrite(array.data(), size, array.size(), file), array.size());
}

}  // namespace jitrun::cli
