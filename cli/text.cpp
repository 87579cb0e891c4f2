#include "cli/text.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace jitrun::cli {
namespace {

// Whether `slips` wrong, missing, extra or swapped letters can turn one word into the other.
bool is_within(std::string_view a, std::string_view b, std::size_t slips) {
  const std::size_t common = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(common);
  b.remove_prefix(common);
  if (a.empty() || b.empty()) return a.size() + b.size() <= slips;
  if (slips == 0) return false;
  const auto skipping = [&](std::size_t from_a, std::size_t from_b) {
    return is_within(a.substr(from_a), b.substr(from_b), slips - 1);
  };
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (swapped && skipping(2, 2));
}

}  // namespace

std::string compose_with(fmt::string_view format, fmt::format_args args) {
  return fmt::vformat(format, args);
}

std::string join(const Words& words, std::string_view separator) {
  return compose("{}", fmt::join(words, separator));
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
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

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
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
  const std::size_t most_slips = typed.size() < 2 ? 0 : typed.size() < 6 ? 1 : 2;
  for (std::size_t slips = 0; slips <= most_slips; ++slips) {
    for (const std::string& candidate : known) {
      if (is_within(typed, lowercase(candidate), slips)) {
        return compose(" Did you mean '{}'?", candidate);
      }
    }
  }
  for (const std::string& candidate : known) {
    const bool is_cut_short = typed.size() > 2 && candidate.starts_with(typed);
    if (is_cut_short || (candidate.size() > 2 && typed.starts_with(candidate))) {
      return compose(" Did you mean '{}'?", candidate);
    }
  }
  return {};
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace jitrun::cli
