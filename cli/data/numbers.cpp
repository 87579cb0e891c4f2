#include "cli/data/numbers.h"

#include <cmath>

namespace jitrun::cli {
namespace {

template <class T>
std::optional<T> parse_real(std::string_view text) {
  std::optional<double> value = parse_exactly<double>(text);
  // from_chars refuses what is too small for a double, though 0 is its nearest value.
  if (!value && std::abs(parse_exactly<long double>(text).value_or(1)) < 1e-300) value = 0;
  if (!value) return std::nullopt;
  const auto narrow = static_cast<T>(*value);
  if (std::isfinite(*value) && !std::isfinite(static_cast<double>(narrow))) return std::nullopt;
  return narrow;
}

template <class T>
std::optional<T> parse_integer(std::string_view text) {
  if (const auto exact = parse_exactly<T>(text)) return exact;
  const double real = parse_exactly<double>(text).value_or(0.5);
  // From 2^53 up, the text may have been rounded on its way to a double.
  if (real != std::trunc(real) || std::abs(real) >= 0x1p53) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(real);
  return std::in_range<T>(whole) ? std::optional(static_cast<T>(whole)) : std::nullopt;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "false") return word == "true";
  const int number = parse_integer<int>(text).value_or(-1);
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
}

// As Python writes them: 1, 2j, 1+2j or (1+2j).
template <class Real>
std::optional<std::complex<Real>> parse_complex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j')) return parse_real<Real>(text);
  text.remove_suffix(1);
  std::size_t sign = text.find_last_of("+-");
  if (sign != 0 && sign != std::string_view::npos && (text[sign - 1] | ' ') == 'e') {
    sign = text.find_last_of("+-", sign - 1);
  }
  if (sign == std::string_view::npos) sign = 0;
  const auto real = sign == 0 ? Real{0} : parse_real<Real>(text.substr(0, sign));
  const auto imaginary = parse_real<Real>(text.substr(sign));
  if (!real || !imaginary) return std::nullopt;
  return std::complex(*real, *imaginary);
}

template <class T>
std::optional<T> parse(std::string_view text) {
  if constexpr (std::is_same_v<T, bool>) {
    return parse_flag(text);
  } else if constexpr (std::is_integral_v<T>) {
    return parse_integer<T>(text);
  } else if constexpr (Complex<T>) {
    return parse_complex<typename T::value_type>(text);
  } else {
    return parse_real<T>(text);
  }
}

}  // namespace

bool parse_number(std::string_view text, DType dtype, void* element) {
  return with_type(dtype, [&]<class T>(T) {
    const std::optional<T> value = parse<T>(text);
    if (value) *static_cast<T*>(element) = *value;
    return value.has_value();
  });
}

std::string number_text(DType dtype, const void* element) {
  return with_type(dtype, [&]<class T>(T) {
    const T value = *static_cast<const T*>(element);
    if constexpr (Complex<T>) {
      return fmt::format("{}{:+}j", value.real(), value.imag());
    } else if constexpr (std::is_same_v<T, _Float16>) {
      return fmt::format("{:.5}", static_cast<float>(value));
    } else {
      return fmt::format("{}", value);
    }
  });
}

std::int64_t read_count(std::string_view text, std::string_view what) {
  const std::int64_t count = parse_integer<std::int64_t>(trim(text)).value_or(-1);
  if (count < 0) refuse("{} must be a whole number from 0 up, not '{}'.", what, text);
  return count;
}

}  // namespace jitrun::cli
