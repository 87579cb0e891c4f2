// The options that source is registered with.
#pragma once

#include <jitrun/target.hpp>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

namespace jitrun {

/// A flag, a number, a string or a list. A string may also spell any of the others, as on the
/// command line: "true", "8", "nnan,ninf".
struct OptionValue {
  using List = std::vector<OptionValue>;
  std::variant<bool, std::int64_t, double, std::string, List> value;

  OptionValue(bool flag) : value(flag) {}
  template <std::integral Int>
  OptionValue(Int number) : value(static_cast<std::int64_t>(number)) {
    if (number > 0 && static_cast<std::int64_t>(number) < 0) value = std::to_string(number);
  }
  OptionValue(double number) : value(number) {}
  OptionValue(const char* text) : value(std::string(text)) {}
  OptionValue(std::string text) : value(std::move(text)) {}
  OptionValue(std::string_view text) : value(std::string(text)) {}
  OptionValue(const std::filesystem::path& path) : value(path.string()) {}
  OptionValue(Target target) : OptionValue(name(target)) {}
  OptionValue(std::initializer_list<OptionValue> items) : value(List(items)) {}
  template <class T>
  OptionValue(const std::vector<T>& items) : value(List(items.begin(), items.end())) {}
};

struct Option {
  std::string name;  ///< Such as "opt", or "cuda.opt" for one target only.
  OptionValue value;
};

/// `{{"target", "cuda"}, {"defines", {"A=1", "B=2"}}}`. Of two with one name, the later holds.
using Options = std::vector<Option>;

/// One row of the option table, as text for people.
struct OptionInfo {
  std::string name;
  std::string values;  ///< The default comes first.
  std::string targets;
  std::string help;
};

JITRUN_API std::vector<OptionInfo> known_options();

}  // namespace jitrun
