// Numbers in options, whose type only a call decides.
#pragma once

#include <jitrun/dtype.hpp>

#include <charconv>
#include <optional>
#include <string>

namespace jitrun {

/// Nothing unless all of `text` is an integer that fits.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer number = 0;
  const char* const end = text.data() + text.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it
  const auto parsed = std::from_chars(text.data(), end, number, base);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

/// Restates `text`, such as "-1", "0xff", "2.5f", "-inf" or "true", as a C++ constant that keeps
/// every bit. Returns nothing if it is no number, or is one that `type` cannot hold.
std::optional<std::string> number_literal(std::string_view text, ElementType type = DType::float64);

}  // namespace jitrun
