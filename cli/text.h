// The command's own notation and complaints, on top of the library's text helpers.
#pragma once

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::cli {

/// Where a search finds nothing.
inline constexpr auto none = std::string_view::npos;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  raise<ArgumentError>(format, std::forward<Args>(args)...);
}

using Words = std::vector<std::string>;

inline bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// At any of `separators`. Unlike `split`, it keeps an empty last item, so that "3x" can be
/// refused.
std::vector<std::string_view> split_list(std::string_view text, std::string_view separators);
/// At the first '='. `form` shows the user what was expected.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form);

/// Replaces `name` where it is a whole extent of a shape such as "NxN:float32" or "N,N".
std::string substitute(std::string text, std::string_view name, std::string_view value);

/// " Did you mean 'x'?" if `word` is a likely slip for one of `known`, and otherwise nothing.
std::string suggestion(std::string_view word, const Words& known);

/// What errno says.
std::string last_error();

}  // namespace jitrun::cli
