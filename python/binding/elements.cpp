#include "python/binding/elements.h"

#include <algorithm>
#include <charconv>

namespace jitrun::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Kind {
  char letter;
  Code code;
  DType first, last;
};

constexpr Kind kinds[] = {
    {'f', Code::Float, DType::float16, DType::float64},
    {'i', Code::Int, DType::int8, DType::int64},
    {'u', Code::UInt, DType::uint8, DType::uint64},
    {'c', Code::Complex, DType::complex64, DType::complex128},
    {'b', Code::Bool, DType::bool_, DType::bool_},
    {'E', Code::Bfloat, DType::bfloat16, DType::bfloat16},  // NumPy has no such type.
};

const Kind* find_kind(DType dtype) {
  const auto* kind = std::ranges::find_if(
      kinds, [&](const Kind& row) { return row.first <= dtype && dtype <= row.last; });
  return kind != std::end(kinds) ? kind : nullptr;
}

std::optional<ElementType> find_type(char letter, std::size_t size) {
  if (letter == 'V' && size != 0) return ElementType(DType::record, size, 1);
  const auto* kind = std::ranges::find(kinds, letter, &Kind::letter);
  if (kind == std::end(kinds)) return std::nullopt;
  for (int k = static_cast<int>(kind->first); k <= static_cast<int>(kind->last); ++k) {
    if (const ElementType type(static_cast<DType>(k)); type.size == size) return type;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const std::string& type) {
  throw ArgumentError("data of " + type +
                      ", which kernels do not have. Convert it to bool, an integer, float16, "
                      "float32, float64, complex64 or complex128.");
}

[[noreturn]] void refuse_big_endian() {
  throw ArgumentError("big-endian. Convert it: a.astype(a.dtype.newbyteorder(\"=\")).");
}

// Looks at the codes of a format such as "T{f:x:f:y:}", and not at the names between colons.
bool has_code(std::string_view format, std::string_view codes) {
  bool in_name = false;
  for (const char c : format) {
    if (c == ':') in_name = !in_name;
    if (!in_name && codes.find(c) != std::string_view::npos) return true;
  }
  return false;
}

char kind_of_format(std::string_view format) {
  if (format.starts_with('T') || format.ends_with('x')) return has_code(format, "O") ? 'O' : 'V';
  if (format.starts_with('Z')) return 'c';
  switch (format.size() == 1 ? format[0] : '\0') {
    case '?': return 'b';
    case 'e':
    case 'f':
    case 'd': return 'f';
    default: break;
  }
  if (format.size() != 1) return '\0';
  return has_code(format, "bhilqn") ? 'i' : has_code(format, "BHILQN") ? 'u' : '\0';
}

}  // namespace

ElementType from_buffer_format(std::string_view format, std::size_t size) {
  if (format.size() > 1) {
    if (has_code(format, ">!")) refuse_big_endian();
    if (has_code(format.substr(0, 1), "@=<^")) format.remove_prefix(1);
  }
  if (const auto type = find_type(kind_of_format(format), size)) return *type;
  refuse("the buffer format '" + std::string(format) + "'");
}

ElementType from_dlpack_type(nb::dlpack::dtype type) {
  const auto* kind = std::ranges::find(kinds, static_cast<Code>(type.code), &Kind::code);
  if (kind != std::end(kinds) && type.lanes == 1 && type.bits % 8 == 0) {
    if (const auto found = find_type(kind->letter, type.bits / 8)) return *found;
  }
  const std::string bits = std::to_string(type.bits);
  refuse("DLPack's type " + std::to_string(type.code) + " with " + bits + " bits");
}

ElementType from_typestr(std::string_view typestr) {
  if (typestr.starts_with('>')) refuse_big_endian();
  if (typestr.size() > 2) {
    std::size_t size = 0;
    std::from_chars(typestr.data() + 2, typestr.data() + typestr.size(), size);
    if (const auto type = find_type(typestr[1], size)) return *type;
  }
  refuse("type '" + std::string(typestr) + "'");
}

std::optional<ElementType> from_numpy_dtype(nb::handle dtype) {
  // Not a guarded static: importing may let in another thread, which would wait with the GIL held.
  static constinit PyObject* numbers = nullptr;
  if (numbers == nullptr) {
    nb::dict made;
    for (int k = 0; k < static_cast<int>(DType::record); ++k) {
      made[to_numpy_dtype(static_cast<DType>(k))] = k;
    }
    numbers = made.release().ptr();
  }
  const nb::handle found = PyDict_GetItem(numbers, dtype.ptr());
  if (!found.is_valid()) return std::nullopt;
  return static_cast<DType>(nb::cast<int>(found));
}

nb::dlpack::dtype to_dlpack_type(ElementType type) {
  const Kind* kind = find_kind(type.dtype);
  if (kind == nullptr) throw ArgumentError("DLPack has no type for a struct.");
  return {static_cast<std::uint8_t>(kind->code), static_cast<std::uint8_t>(type.size * 8), 1};
}

nb::object to_numpy_dtype(ElementType type) {
  return imported("numpy", "dtype")(kind_of(type.dtype) + std::to_string(type.size));
}

char kind_of(DType dtype) {
  const Kind* kind = find_kind(dtype);
  return kind != nullptr && dtype != DType::bfloat16 ? kind->letter : 'V';
}

View make_view(void* data, ElementType type, const Dims& shape, const Dims& strides, bool read_only,
               bool on_device) {
  const auto make = [&](auto* pointer) {
    return on_device ? View::device(pointer, type, shape, strides)
                     : View(pointer, type, shape, strides);
  };
  return read_only ? make(static_cast<const void*>(data)) : make(data);
}

View fit_record(const View& view, ElementType wanted) {
  if (view.dtype() != DType::record || wanted.dtype != DType::record ||
      view.type().size != wanted.size) {
    return view;
  }
  return make_view(view.data(), wanted, view.shape(), view.strides(), view.read_only(),
                   view.on_device());
}

}  // namespace jitrun::python
