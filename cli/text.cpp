#include "cli/text.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace jitrun::cli {

std::vector<std::string_view> split_list(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) refuse("'{}' is not of the form {}.", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::string substitute(std::string text, std::string_view name, std::string_view value) {
  const auto is_edge = [&](std::size_t at) {
    return at >= text.size() || text[at] == ',' || text[at] == 'x' || text[at] == ':';
  };
  for (std::size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string::npos; ++at) {
    if ((at != 0 && !is_edge(at - 1)) || !is_edge(at + name.size())) continue;
    text.replace(at, name.size(), value);
    at += value.size();
  }
  return text;
}

std::string suggestion(std::string_view word, const Words& known) {
  const std::string typed = lowercase(word);
  // Any letter is one slip away from any other.
  const auto near = closest(word, {known.begin(), known.end()});
  if (near && (typed.size() > 1 || lowercase(*near) == typed)) {
    return fmt::format(" Did you mean '{}'?", *near);
  }
  for (const std::string& candidate : known) {
    const bool is_cut_short = typed.size() > 2 && candidate.starts_with(typed);
    if (is_cut_short || (candidate.size() > 2 && typed.starts_with(candidate))) {
      return fmt::format(" Did you mean '{}'?", candidate);
    }
  }
  return {};
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace jitrun::cli
