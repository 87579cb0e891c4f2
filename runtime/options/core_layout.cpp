#include "runtime/options/core_layout.h"

#include <jitrun/view.hpp>

#include <algorithm>

#include "runtime/options/number.h"
#include "runtime/support/characters.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

class LayoutReader {
 public:
  explicit LayoutReader(std::string_view text) : text_(text), rest_(trim(text)) {}

  bool at_end() const { return rest_.empty(); }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_ = trim(rest_.substr(symbol.size()));
    return true;
  }

  void read_operands(std::vector<CoreLayout::Core>& operands) {
    do {
      if (!take("(")) refuse("'('");
      CoreLayout::Core& core = operands.emplace_back();
      while (!take(")")) {
        if (!core.empty() && !take(",")) refuse("',' or ')'");
        if (core.size() + 1 == max_rank) refuse(fmt::format("')' after {} sizes", core.size()));
        core.push_back(read_size());
      }
    } while (take(","));
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    raise<OptionError>(
        "The guvectorize layout \"{}\" is malformed: expected {} {}. A layout reads like "
        "\"(m,n),(n)->(m)\" or \"(3),()->(3)\".",
        text_, expected, at_end() ? "at the end" : fmt::format("before \"{}\"", rest_));
  }

 private:
  CoreLayout::Size read_size() {
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_word_char));
    const auto fixed = parse_integer<std::int64_t>(word);
    if (word.empty() || (is_digit(word[0]) && !fixed)) refuse("a name or a number");
    take(word);
    return {word, fixed};
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

CoreLayout::CoreLayout(std::string_view text) {
  LayoutReader reader(text);
  reader.read_operands(operands);
  inputs = operands.size();
  const bool has_arrow = reader.take("->");
  if (has_arrow && !reader.at_end()) reader.read_operands(operands);
  if (!reader.at_end()) reader.refuse(has_arrow ? "',' or the end" : "',' or '->'");
}

std::string CoreLayout::spell(const Core& core) {
  std::vector<std::string_view> sizes;
  for (const Size& size : core) sizes.push_back(size.text);
  return fmt::format("({})", join(sizes, ","));
}

std::string CoreLayout::text() const {
  std::string text;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    text += (k == 0 ? "" : k == inputs ? "->" : ",") + spell(operands[k]);
  }
  return text;
}

}  // namespace jitrun
