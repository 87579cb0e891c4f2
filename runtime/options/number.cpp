#include "runtime/options/number.h"

#include <cmath>

#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

template <class Number>
std::optional<std::string> literal_within(Number number, ElementType type) {
  std::complex<double> room;
  if (!convert(&number, ElementType::of<Number>(), &room, type)) return std::nullopt;
  return literal(&number, ElementType::of<Number>());
}

std::optional<double> parse_real(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it
  const auto parsed = std::from_chars(text.data(), end, number);
  const std::string_view suffix(parsed.ptr, end);
  return parsed.ec == std::errc() && (suffix.empty() || suffix == "f") ? std::optional(number)
                                                                       : std::nullopt;
}

}  // namespace

std::optional<std::string> number_literal(std::string_view text, ElementType type) {
  std::string word = lowercase(trim(text));
  if (word.starts_with('+')) word = trim(word.substr(1));
  if (word == "true" || word == "false") return literal_within(word == "true", type);
  if (const auto whole = parse_integer<std::int64_t>(word)) return literal_within(*whole, type);
  const bool is_hex = word.starts_with("0x");
  if (const auto bits = parse_integer<std::uint64_t>(word.substr(is_hex ? 2 : 0), is_hex ? 16 : 10))
    return literal_within(*bits, type);
  const auto real = parse_real(word);
  if (!real) return std::nullopt;
  // Numba's cval is 0.0 by default, whatever the type.
  const bool is_whole = std::abs(*real) <= 0x1p53 && *real == std::trunc(*real);
  return is_whole && family(type.dtype) <= Family::integer
             ? literal_within(static_cast<std::int64_t>(*real), type)
             : literal_within(*real, type);
}

}  // namespace jitrun
