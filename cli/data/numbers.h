// Numbers to and from text.
#pragma once

#include <charconv>
#include <optional>

#include "cli/data/elements.h"

namespace jitrun::cli {

/// The whole of `text` as C++ would read a T, so that "3.0" is no integer.
template <class T>
std::optional<T> parse_exactly(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Stores `text` as an element of that type, if the type can hold it. "3.0" and "1e3" will do for
/// an integer.
bool parse_number(std::string_view text, DType dtype, void* element);

/// The shortest text that parse_number() reads back as the same value.
std::string number_text(DType dtype, const void* element);

/// A count such as a grid's extent. `what` names it in the error.
std::int64_t read_count(std::string_view text, std::string_view what);

}  // namespace jitrun::cli
