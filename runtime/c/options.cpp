#include "runtime/c/options.h"

#include <algorithm>
#include <charconv>

#include "runtime/support/text.h"

namespace jitrun::c {
namespace {

constexpr std::string_view white_space = " \t\n\v\f\r";

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(white_space));
}

// Takes the value of the option `name` from the start of `rest`.
std::string take_value(std::string_view& rest, std::string_view name) {
  if (!rest.starts_with('"')) {
    const std::string_view word = first_word(rest);
    rest.remove_prefix(word.size());
    return std::string(word);
  }
  std::string value;
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (rest.substr(at, 2) == "\\\"" || rest.substr(at, 2) == "\\\\") ++at;
    value += rest[at];
  }
  if (at == rest.size()) raise<OptionError>("The value of '{}' has no closing quote.", name);
  rest.remove_prefix(at + 1);
  if (!first_word(rest).empty()) {
    raise<OptionError>("The value of '{}' goes on after its closing quote, with '{}'.", name,
                       first_word(rest));
  }
  return value;
}

[[noreturn]] void refuse_value(std::string_view name, std::string_view value,
                               std::string_view allowed) {
  raise<OptionError>("Option '{}' cannot be \"{}\". It takes: {}.", name, value, allowed);
}

std::int64_t as_byte_count(std::string_view name, std::string_view value) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error != std::errc() || end != value.data() + value.size() || count < 0) {
    refuse_value(name, value, "a number of bytes");
  }
  return count;
}

bool as_flag(std::string_view name, std::string_view value) {
  const std::string word = lowercase(value);
  if (!is_one_of(word, "true 1 false 0")) refuse_value(name, value, "true, false");
  return is_one_of(word, "true 1");
}

std::vector<std::filesystem::path> as_paths(std::string_view name, std::string_view value) {
  std::vector<std::filesystem::path> paths;
  for (const std::string_view path : split(value, ',')) paths.emplace_back(trim(path));
  if (paths.empty() || std::ranges::any_of(paths, &std::filesystem::path::empty)) {
    refuse_value(name, value, "a list of paths");
  }
  return paths;
}

}  // namespace

Options parse_options(const char* text) {
  Options options;
  for (std::string_view rest = text != nullptr ? text : "";;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(white_space), rest.size()));
    if (rest.empty()) return options;
    const std::size_t equals = first_word(rest).find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      raise<OptionError>(
          "'{}' is not NAME=VALUE. Put no spaces around the '=', and put a value that has spaces "
          "in double quotes.",
          first_word(rest));
    }
    const std::string name(rest.substr(0, equals));
    rest.remove_prefix(equals + 1);
    options.push_back({name, take_value(rest, name)});
  }
}

RuntimeOptions parse_runtime_options(const char* text) {
  RuntimeOptions options;
  for (const auto& [name, given] : parse_options(text)) {
    const auto& value = std::get<std::string>(given.value);
    if (name == "cache_dir") {
      options.cache_dir = value;
    } else if (name == "cache_max_bytes") {
      options.cache_max_bytes = as_byte_count(name, value);
    } else if (name == "bundles") {
      options.bundles = as_paths(name, value);
    } else if (name == "compile") {
      options.compile = as_flag(name, value);
    } else {
      raise<OptionError>(
          "A runtime has no option '{}'. It has cache_dir, cache_max_bytes, bundles and compile; "
          "the others are given with the source.",
          name);
    }
  }
  return options;
}

}  // namespace jitrun::c
