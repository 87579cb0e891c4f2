// Taking text apart, and wording complaints about it.
#pragma once

#include <jitrun/error.hpp>

#include <fmt/format.h>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun::cli {

/// Where a search finds nothing.
inline constexpr auto none = std::string_view::npos;

/// Out of line, so that fmt's engine is compiled once and not in every file.
std::string compose_with(fmt::string_view format, fmt::format_args args);

template <class... Args>
std::string compose(fmt::format_string<Args...> format, Args&&... args) {
  return compose_with(format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw ArgumentError(compose_with(format, fmt::make_format_args(args...)));
}

using Words = std::vector<std::string>;

std::string join(const Words& words, std::string_view separator = ", ");
/// At any of `separators`. Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// At the first '='. `form` shows the user what was expected.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form);
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(const Words& words, std::string_view word);

/// Replaces `name` where it is a whole extent of a shape such as "NxN:float32" or "N,N".
std::string substitute(std::string text, std::string_view name, std::string_view value);

/// " Did you mean 'x'?" if `word` is a likely slip for one of `known`, and otherwise nothing.
std::string suggestion(std::string_view word, const Words& known);

/// What errno says.
std::string last_error();

}  // namespace jitrun::cli
