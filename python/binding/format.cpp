#include "python/binding/format.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace jitrun::python {
namespace {

std::string repr_of(double value) {
  if (std::isnan(value)) return "nan";
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  char digits[32];
  std::string text(
      digits, std::to_chars(digits, std::end(digits), value,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr);
  return is_plain && text.find('.') == std::string::npos ? text + ".0" : text;
}

// Leaves `arguments` where it is.
std::string format_in_c(const char* format, std::va_list arguments) {
  std::string text(128, '\0');
  while (true) {
    std::va_list copy;
    va_copy(copy, arguments);
    const std::size_t size =
        std::max(std::vsnprintf(text.data(), text.size() + 1, format, copy), 0);
    va_end(copy);
    const bool fits = size <= text.size();
    text.resize(size);
    if (fits) return text;
  }
}

// Steps over what a conversion such as "%*.3lf" takes.
void skip(std::string_view conversion, std::va_list& arguments) {
  const auto has = [&](const char* letters) {
    return conversion.find_first_of(letters) != std::string_view::npos;
  };
  for (auto stars = std::ranges::count(conversion, '*'); stars > 0; --stars) va_arg(arguments, int);
  // NOLINTBEGIN(bugprone-branch-clone): the types differ
  if (has("aAeEfFgG")) {
    has("L") ? va_arg(arguments, long double) : va_arg(arguments, double);
  } else if (has("spn")) {
    va_arg(arguments, void*);
  } else if (has("diouxXbBc")) {
    has("lLqjzt") ? va_arg(arguments, long) : va_arg(arguments, int);
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace

std::string format_as_printf(const char* format, std::va_list arguments) {
  if (std::strstr(format, "%R") == nullptr) return format_in_c(format, arguments);
  std::va_list left;
  va_copy(left, arguments);
  std::string text;
  while (*format != '\0') {
    if (*format != '%') {
      text += *format++;
      continue;
    }
    const char* letter = format + 1 + std::strspn(format + 1, "-+ #'0123456789.*hlLqjzt");
    const std::string conversion(format, *letter != '\0' ? letter + 1 : letter);
    format += conversion.size();
    if (conversion == "%R") {
      text += repr_of(va_arg(left, double));
    } else {
      text += format_in_c(conversion.c_str(), left);
      skip(conversion, left);
    }
  }
  va_end(left);
  return text;
}

}  // namespace jitrun::python
