// Small helpers for the wording of messages.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun {

template <class Exception, class... Args>
[[noreturn]] void raise(fmt::format_string<Args...> format, Args&&... args) {
  throw Exception(fmt::format(format, std::forward<Args>(args)...));
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(items, separator));
}

/// Whether `word` is one of the space-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is near.
std::optional<std::string_view> closest(std::string_view word,
                                        const std::vector<std::string_view>& candidates);

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);
/// As above, for a variable that must hold a positive number. Throws OptionError if it does not.
std::optional<long> environment_count(const char* name);

}  // namespace jitrun
