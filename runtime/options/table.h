// The one table of options, which drives validation, help and the cache key.
#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <variant>

#include "runtime/options/settings.h"

namespace jitrun {

/// A valid value in canonical form: one word for a flag, number or name, any count for a list.
using Words = std::vector<std::string>;

// The kinds of value that options take.
struct Flag {};
struct Range {
  int low, high;
};
struct Choice {
  std::string_view words;
};
/// A Flag that stands for all or none of `words`, or a list of some.
struct Subset {
  std::string_view words;
};
struct Text {
  std::string_view what;
  bool (*accepts)(std::string_view);
};
struct TextList : Text {};
/// A number of any type, or a list of them for a struct's members.
struct Numbers {};
/// A list of [low, high]. Its words are the bounds in turn.
struct Intervals {};
using Values = std::variant<Flag, Range, Choice, Subset, Text, TextList, Numbers, Intervals>;

class TargetSet {
 public:
  constexpr TargetSet(std::initializer_list<Target> targets) {
    for (const Target target : targets) bits_ |= 1U << static_cast<int>(target);
  }
  constexpr bool is_single() const { return std::has_single_bit(bits_); }
  constexpr bool has(Target target) const { return ((bits_ >> static_cast<int>(target)) & 1) != 0; }

 private:
  unsigned bits_ = 0;
};

inline constexpr Target all_targets[] = {Target::cpu, Target::parallel, Target::cuda};

struct OptionSpec {
  std::string_view name;
  Values values;
  /// The default. It holds on every target, so stating it is never an error.
  std::string_view fallback{};
  TargetSet targets = {Target::cpu, Target::parallel, Target::cuda};
  /// The one form that it is for, if it is not for all.
  std::optional<Decoration> form{};
  bool changes_code = false;
  /// Whether `cuda.name=` and the like make sense.
  bool scopable = true;
  /// Why any value but the default is refused, if it is.
  std::string_view refusal{};
  std::string_view help;
  void (*apply)(Settings&, const Words&) = nullptr;
};

std::span<const OptionSpec> option_table();
const OptionSpec* find_option(std::string_view name);
std::optional<Target> find_target(std::string_view text);
/// "cpu, parallel".
std::string target_names(const OptionSpec& spec);

}  // namespace jitrun
