#include "runtime/options/values.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/options/number.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string_view unquote(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// A value that is no list, as bare text.
std::string text_of(const OptionValue& value) {
  const auto* text = std::get_if<std::string>(&value.value);
  return text != nullptr ? std::string(unquote(*text)) : show(value);
}

// Without the brackets around the whole of it, if there are any: "[a], [b]" has none.
std::string_view unbracket(std::string_view text, std::string_view openers) {
  text = trim(text);
  if (text.empty() || openers.find(text[0]) == std::string_view::npos) return text;
  const char closer = text[0] == '(' ? ')' : text[0] == '[' ? ']' : '}';
  int depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    depth += static_cast<int>(text[at] == text[0]) - static_cast<int>(text[at] == closer);
    if (depth == 0) return text;
  }
  return text.ends_with(closer) ? trim(text.substr(1, text.size() - 2)) : text;
}

// Splits "a, F(x,y)=1" or "[a, b]" at the commas that no bracket or quote encloses.
Words split_list(std::string_view text, std::string_view openers) {
  text = unbracket(text, openers);
  Words items;
  int depth = 0;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (quoted) continue;
    if (std::string_view("([{").find(text[at]) != std::string_view::npos) ++depth;
    if (std::string_view(")]}").find(text[at]) != std::string_view::npos) --depth;
    if (text[at] == ',' && depth == 0) {
      items.emplace_back(unquote(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  if (start < text.size()) items.emplace_back(unquote(text.substr(start)));
  return items;
}

Words items_of(const OptionValue& value, std::string_view openers = "[") {
  const auto* list = std::get_if<OptionValue::List>(&value.value);
  if (list == nullptr) return split_list(text_of(value), openers);
  Words items;
  for (const OptionValue& item : *list) items.push_back(text_of(item));
  return items;
}

std::optional<bool> flag_of(const OptionValue& value) {
  const std::string text = lowercase(text_of(value));
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  return std::nullopt;
}

// What people write for a target when they do not know its name here.
std::optional<std::string_view> synonym(std::string_view word) {
  if (is_one_of(word, "gpu nvidia device nvrtc ptx")) return "cuda";
  if (is_one_of(word, "host serial native llvm")) return "cpu";
  if (is_one_of(word, "threads multicore openmp omp tbb")) return "parallel";
  return std::nullopt;
}

class Checker {
 public:
  Checker(const OptionSpec& spec, std::string_view written, const OptionValue& value)
      : spec_(spec), written_(written), value_(value) {}

  Words operator()(Flag) const {
    const auto flag = flag_of(value_);
    if (!flag) refuse(show(value_));
    return {*flag ? "true" : "false"};
  }

  Words operator()(Range range) const {
    const auto number = parse_integer<int>(text_of(value_));
    if (!number || *number < range.low || *number > range.high) refuse(show(value_));
    return {std::to_string(*number)};
  }

  Words operator()(Choice choice) const { return {pick(text_of(value_), choice.words)}; }

  Words operator()(Subset subset) const {
    const std::optional<bool> all = flag_of(value_);
    Words wanted;
    if (!all) {
      for (const auto& item : items_of(value_)) {
        wanted.push_back(item == "fast" ? item : pick(item, subset.words));
      }
    }
    Words chosen;
    for (const std::string_view word : split(subset.words, ' ')) {
      const auto names_it = [&](const std::string& item) { return item == word || item == "fast"; };
      if (all.value_or(std::ranges::any_of(wanted, names_it))) chosen.emplace_back(word);
    }
    return chosen;
  }

  Words operator()(const Text& kind) const {
    std::string text = text_of(value_);
    if (std::holds_alternative<bool>(value_.value) || !kind.accepts(text)) refuse(show(value_));
    return {std::move(text)};
  }

  Words operator()(const TextList& kind) const {
    if (std::holds_alternative<bool>(value_.value)) refuse(show(value_));
    Words items = items_of(value_);
    for (const std::string& item : items) {
      if (!kind.accepts(item)) refuse(show(item));
    }
    return items;
  }

  Words operator()(Numbers) const {
    Words items = items_of(value_, "[{(");
    const auto is_number = [](const std::string& item) { return number_literal(item).has_value(); };
    if (items.empty() || !std::ranges::all_of(items, is_number)) refuse(show(value_));
    return items;
  }

  Words operator()(Intervals) const {
    Words pairs = items_of(value_, "[{(");
    // For one axis, the outer brackets may be left out.
    if (!pairs.empty() && parse_integer<int>(pairs[0])) pairs = {join(pairs)};
    Words bounds;
    for (const std::string& pair : pairs) {
      const Words ends = split_list(pair, "[{(");
      const auto low = ends.size() == 2 ? parse_integer<int>(ends[0]) : std::nullopt;
      const auto high = ends.size() == 2 ? parse_integer<int>(ends[1]) : std::nullopt;
      if (!low || !high || *low > *high) refuse(fmt::format("[{}]", join(ends)));
      bounds.insert(bounds.end(), {std::to_string(*low), std::to_string(*high)});
    }
    if (bounds.empty()) refuse(show(value_));
    return bounds;
  }

 private:
  std::string pick(std::string_view text, std::string_view words) const {
    std::string word = lowercase(text);
    if (is_one_of(word, words)) return word;
    auto meant = synonym(word);
    if (!meant || !is_one_of(*meant, words)) meant = closest(word, split(words, ' '));
    refuse(show(text), meant ? fmt::format(" Did you mean {}=\"{}\"?", written_, *meant) : "");
  }

  [[noreturn]] void refuse(const std::string& given, const std::string& hint = {}) const {
    raise<OptionError>("Option '{}' cannot be {}.{} It takes: {}.", written_, given, hint,
                       describe_values(spec_));
  }

  const OptionSpec& spec_;
  std::string_view written_;
  const OptionValue& value_;
};

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

Words canonical(const OptionSpec& spec, std::string_view written, const OptionValue& value) {
  return std::visit(Checker(spec, written, value), spec.values);
}

Words fallback(const OptionSpec& spec) {
  return spec.fallback.empty() ? Words{} : Words{std::string(spec.fallback)};
}

std::string describe_values(const OptionSpec& spec) {
  const Overloaded describe{
      [&](Flag) -> std::string { return spec.fallback == "true" ? "true, false" : "false, true"; },
      [&](Range range) {
        return spec.fallback.empty()
                   ? fmt::format("{} to {}", range.low, range.high)
                   : fmt::format("{}, or any of {} to {}", spec.fallback, range.low, range.high);
      },
      [](Choice choice) { return join(split(choice.words, ' ')); },
      [](Subset subset) { return "false, true, or a list of " + join(split(subset.words, ' ')); },
      [](const Text& text) { return std::string(text.what); },
      [](const TextList& list) { return fmt::format("a list, each a {}", list.what); },
      [](Numbers) { return std::string("a number, or a list of them for a struct"); },
      [](Intervals) {
        return std::string("a list of [low, high], one for each axis, with low <= high");
      },
  };
  return std::visit(describe, spec.values);
}

std::string show(const OptionValue& value) {
  const Overloaded spell{
      [](const std::string& text) { return fmt::format("\"{}\"", text); },
      [](const OptionValue::List& list) {
        Words items;
        for (const OptionValue& item : list) items.push_back(show(item));
        return fmt::format("[{}]", join(items));
      },
      [](auto number) { return fmt::format("{}", number); },
  };
  return std::visit(spell, value.value);
}

}  // namespace jitrun
