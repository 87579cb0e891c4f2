#include "runtime/arrays/types.h"

#include <jitrun/error.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <ostream>

#include "runtime/support/from_host.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Holds any number exactly: a long double has a 64-bit significand.
using Number = std::complex<long double>;
static_assert(std::numeric_limits<long double>::digits >= 64);

template <class T>
Number load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  if constexpr (requires { value.imag(); }) {
    return {value.real(), value.imag()};
  } else if constexpr (std::is_same_v<T, _Float16>) {
    return static_cast<float>(value);
  } else {
    return static_cast<long double>(value);
  }
}

template <class T>
bool store(Number number, void* to) {
  T value;
  if constexpr (requires { value.imag(); }) {
    value = T(number);
  } else if constexpr (std::is_same_v<T, _Float16>) {
    value = static_cast<T>(static_cast<double>(number.real()));
  } else {
    if (std::is_integral_v<T> && (number.real() < std::numeric_limits<T>::lowest() ||
                                  number.real() > std::numeric_limits<T>::max())) {
      return false;
    }
    value = static_cast<T>(number.real());
  }
  std::memcpy(to, &value, sizeof value);
  return true;
}

Number load_bfloat16(const void* from) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, from, sizeof bits);
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

bool store_bfloat16(Number number, void* to) {
  constexpr int significand_bits = 8, least_exponent = -125;
  int exponent = 0;
  std::frexp(number.real(), &exponent);
  const int shift = significand_bits - std::max(exponent, least_exponent);
  const auto rounded =
      static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(number.real(), shift)), -shift));
  const auto bits = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(rounded) >> 16);
  std::memcpy(to, &bits, sizeof bits);
  return true;
}

struct Row {
  std::string_view name;
  std::string_view cpp_name;
  Family family;
  std::uint32_t size;
  std::uint16_t alignment;
  Number (*load)(const void*);
  bool (*store)(Number, void*);
};

template <class T>
constexpr Row row(std::string_view name, std::string_view cpp_name, Family family) {
  return {name, cpp_name, family, sizeof(T), alignof(T), load<T>, store<T>};
}

constexpr Row rows[] = {
    row<bool>("bool", "bool", Family::boolean),
    row<std::int8_t>("int8", "signed char", Family::integer),
    row<std::int16_t>("int16", "short", Family::integer),
    row<std::int32_t>("int32", "int", Family::integer),
    row<std::int64_t>("int64", "long", Family::integer),
    row<std::uint8_t>("uint8", "unsigned char", Family::integer),
    row<std::uint16_t>("uint16", "unsigned short", Family::integer),
    row<std::uint32_t>("uint32", "unsigned int", Family::integer),
    row<std::uint64_t>("uint64", "unsigned long", Family::integer),
    row<_Float16>("float16", "__half", Family::floating),
    row<float>("float32", "float", Family::floating),
    row<double>("float64", "double", Family::floating),
    row<std::complex<float>>("complex64", "std::complex<float>", Family::complex),
    row<std::complex<double>>("complex128", "std::complex<double>", Family::complex),
    {"record", "", Family::record, 0, 1, nullptr, nullptr},
    {"bfloat16", "__nv_bfloat16", Family::floating, 2, 2, load_bfloat16, store_bfloat16},
};

const Row& facts(DType dtype) { return rows[static_cast<int>(dtype)]; }

}  // namespace

std::string_view name(DType dtype) noexcept { return facts(from_host(dtype)).name; }
std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name(dtype); }

ElementType::ElementType(DType dtype)
    : dtype(from_host(dtype)),
      alignment(facts(this->dtype).alignment),
      size(facts(this->dtype).size) {
  if (this->dtype == DType::record) {
    throw ArgumentError("DType::record has no size. Use ElementType::of<YourStruct>().");
  }
}

Family family(DType dtype) { return facts(dtype).family; }
std::string_view cpp_name(DType dtype) { return facts(dtype).cpp_name; }

std::string describe(ElementType type) {
  if (type.dtype != DType::record) return std::string(name(type.dtype));
  return fmt::format("struct({} bytes, aligned to {})", type.size, type.alignment);
}

bool is_same_type(ElementType a, ElementType b) {
  const auto as_struct = [](ElementType type) {
    return type.dtype == DType::bfloat16 ? ElementType(DType::record, type.size, type.alignment)
                                         : type;
  };
  return as_struct(a) == as_struct(b);
}

bool may_convert(ElementType from, ElementType to) {
  if (to.dtype == DType::record || from.dtype == DType::record) return is_same_type(from, to);
  // 0 and 1 may stand for a bool, so integers reach that family too.
  return family(from.dtype) <= std::max(family(to.dtype), Family::integer);
}

bool convert(const void* from, ElementType from_type, void* to, ElementType to_type) {
  if (is_same_type(from_type, to_type)) {
    std::memcpy(to, from, to_type.size);
    return true;
  }
  return may_convert(from_type, to_type) &&
         facts(to_type.dtype).store(facts(from_type.dtype).load(from), to);
}

std::string show_number(const void* value, ElementType type) {
  const Row& row = facts(type.dtype);
  if (row.family == Family::record) return describe(type);
  const Number number = row.load(value);
  const auto real = static_cast<double>(number.real());
  switch (row.family) {
    case Family::boolean: return real != 0 ? "true" : "false";
    case Family::integer: return fmt::format("{}", static_cast<__int128>(number.real()));
    case Family::floating: return fmt::format("{}", real);
    default: return fmt::format("{}{:+}j", real, static_cast<double>(number.imag()));
  }
}

std::optional<std::string> literal(const void* value, ElementType type) {
  const Row& row = facts(type.dtype);
  if (row.family > Family::floating) return std::nullopt;
  const long double exact = row.load(value).real();
  if (row.family != Family::floating) {
    const auto whole = static_cast<__int128>(exact);
    return whole < 0 ? fmt::format("(-{}L - 1)", -(whole + 1)) : fmt::format("{}UL", whole);
  }
  const auto real = static_cast<double>(exact);
  const char* sign = std::signbit(real) ? "-" : "";
  if (std::isnan(real)) return fmt::format("{}NAN", sign);
  if (std::isinf(real)) return fmt::format("{}INFINITY", sign);
  int exponent = 0;
  const auto significand = static_cast<long>(std::ldexp(std::frexp(std::abs(real), &exponent), 53));
  return fmt::format("{}{:#x}p{}", sign, significand, exponent - 53);
}

}  // namespace jitrun
