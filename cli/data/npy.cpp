// A file is a magic string, a version, the length of a header, the header as a Python dictionary,
// and then the elements:
//
//   \x93NUMPY 1 0 118 {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
#include "cli/data/npy.h"

#include <algorithm>

#include "cli/data/guarded.h"
#include "cli/data/numbers.h"

namespace jitrun::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint32_t longest_header = 1 << 20;

// Such as "f8", without the byte order.
std::string type_code(DType dtype) {
  return fmt::format("{}{}", name(dtype)[0], ElementType(dtype).size);
}

// NumPy's other spellings, with the sizes that C's types have on 64-bit Linux. The names that
// NumPy 2 dropped are among them.
struct Spellings {
  DType dtype;
  std::string_view letters;
  std::string_view names;
};
constexpr Spellings spellings[] = {
    {DType::bool_, "?", "bool_ bool8"},
    {DType::int8, "b", "byte"},
    {DType::int16, "h", "short"},
    {DType::int32, "i", "intc"},
    {DType::int64, "lqnp", "int int_ int0 intp long longlong"},
    {DType::uint8, "B", "ubyte"},
    {DType::uint16, "H", "ushort"},
    {DType::uint32, "I", "uintc"},
    {DType::uint64, "LQNP", "uint uint0 uintp ulong ulonglong"},
    {DType::float16, "e", "half"},
    {DType::float32, "f", "single"},
    {DType::float64, "d", "float float_ double"},
    {DType::complex64, "F", "csingle singlecomplex"},
    {DType::complex128, "D", "complex complex_ cdouble cfloat"},
};

template <class Word>
void swap_bytes(std::span<std::byte> bytes) {
  for (Word& word : std::span(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word))) {
    word = static_cast<Word>(__builtin_bswap64(word) >> (64 - (8 * sizeof(Word))));
  }
}

class NpyReader {
 public:
  explicit NpyReader(Input& file) : file_(file) {}

  Array read() {
    read_header();
    std::string descr(field("descr", "'\"", "'\""));
    // An empty shape may stand before the type.
    if (const std::size_t at = descr.find("()"); at <= 1) {
      descr.erase(at, descr.find_first_not_of(' ', at + 2) - at);
    }
    const DType dtype = find_dtype(descr);
    Dims shape;
    for (std::string_view extent : split(field("shape", "(", ")"), ',')) {
      if (extent.ends_with('L')) extent.remove_suffix(1);  // Python 2's long.
      if (trim(extent).empty()) continue;
      const auto count = parse_exactly<std::int64_t>(trim(extent));
      if (count < 0) complain("its header has no valid 'shape'");
      if (shape.size() == max_rank) complain(fmt::format("it has over {} dimensions", max_rank));
      shape.push_back(*count);
    }
    const std::string_view order = field("fortran_order", "TF", ",}");
    if (!order.starts_with("rue") && !order.starts_with("alse")) complain("its header is damaged");

    check_size(dtype, shape);
    const bool reversed = order.starts_with("rue");
    const Array array = guarded_array(dtype, shape, reversed ? Order::fortran : Order::c);
    file_.read(bytes_of(array));
    normalize(array, descr.starts_with('>'));
    return array;
  }

 private:
  [[noreturn]] void complain(std::string_view problem) const { file_.complain(problem); }

  void take(void* into, std::size_t bytes) { file_.read({static_cast<std::byte*>(into), bytes}); }

  void read_header() {
    char start[8] = {};
    if (file_.left() >= sizeof start) take(start, sizeof start);
    if (std::string_view(start, magic.size()) != magic) complain("it is not a .npy file");
    if (start[6] < 1 || start[6] > 3)
      complain(fmt::format("its format version is {}, not 1, 2 or 3", int{start[6]}));
    std::uint32_t length = 0;
    take(&length, start[6] == 1 ? 2 : 4);
    if (length > file_.left()) complain("it is truncated within its header");
    if (length > longest_header) complain("its header is damaged");
    header_.resize(length);
    take(header_.data(), length);
    std::ranges::replace_if(header_, [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  }

  // What stands between an opener and a closer, after `key`.
  std::string_view field(std::string_view key, std::string_view openers,
                         std::string_view closers) const {
    const std::size_t at = header_.find(key);
    // Python 2 may put a u before a string.
    const std::size_t open =
        at == none ? none : header_.find_first_not_of(": u", at + key.size() + 1);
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
    // A letter, or a kind and a size, may follow a byte order. A name may not.
    const auto size = code.empty() || code.ends_with(' ')
                          ? std::nullopt
                          : parse_exactly<int>(trim(code.substr(1)));
    for (const auto& [dtype, letters, names] : spellings) {
      if (descr == name(dtype) || is_one_of(descr, names) ||
          (code.size() == 1 && letters.find(code) != none) ||
          (size && fmt::format("{}{}", code[0], *size) == type_code(dtype))) {
        return dtype;
      }
    }
    complain(code.starts_with('O') || code.starts_with("object")
                 ? "it holds Python objects, not numbers"
                 : fmt::format("its type '{}' is not one that kernels take", descr));
  }

  // Before any memory is taken for it.
  void check_size(DType dtype, const Dims& shape) const {
    double bytes = ElementType(dtype).size;
    for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
    if (bytes > static_cast<double>(file_.left())) {
      complain(fmt::format("it is truncated: {}[{}] takes {:.0f} bytes, but {} follow the header",
                           name(dtype), describe(shape), bytes, file_.left()));
    }
  }

  static void normalize(const Array& array, bool big_endian) {
    const ElementType type = array.view().type();
    const std::span bytes = bytes_of(array);
    // A complex number's halves are swapped each on its own, and its alignment is one half's size.
    if (big_endian && type.alignment == 2) swap_bytes<std::uint16_t>(bytes);
    if (big_endian && type.alignment == 4) swap_bytes<std::uint32_t>(bytes);
    if (big_endian && type.alignment == 8) swap_bytes<std::uint64_t>(bytes);
    if (type.dtype == DType::bool_) {
      for (std::byte& byte : bytes) byte = static_cast<std::byte>(byte != std::byte{});
    }
  }

  Input& file_;
  std::string header_;
};

}  // namespace

Array read_npy(Input& file) { return NpyReader(file).read(); }

bool write_npy(std::FILE* file, const Array& array) {
  const std::size_t size = array.view().type().size;
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size == 1 ? '|' : '<', type_code(array.dtype()),
                                   describe(array.shape()), array.shape().size() == 1 ? "," : "");
  const std::size_t before_header = magic.size() + 4;
  header.append(63 - ((before_header + header.size()) % 64), ' ').append("\n");
  const std::string start = std::string(magic) + '\1' + '\0' +
                            static_cast<char>(header.size() % 256) +
                            static_cast<char>(header.size() / 256) + header;
  return std::fwrite(start.data(), 1, start.size(), file) == start.size() &&
         std::cmp_equal(std::fwrite(in_c_order(array).data(), size, array.size(), file),
                        array.size());
}

}  // namespace jitrun::cli
