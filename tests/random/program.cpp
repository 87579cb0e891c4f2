#include "tests/random/program.h"

#include <fmt/format.h>
#include <cctype>

#include "tests/random/library.h"

namespace jitrun::test {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(text[at]) != 0 || text[at] == '_');
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

std::string declaration(const Operand& operand) {
  const std::string element = (operand.is_written ? "" : "const ") + std::string(operand.type.name);
  switch (operand.form) {
    case Operand::Form::pointer: return fmt::format("{}* {}", element, operand.name);
    case Operand::Form::ndarray: return fmt::format("ndarray<{}> {}", element, operand.name);
    case Operand::Form::matrix: return fmt::format("ndarray<{}, 2> {}", element, operand.name);
    default: return fmt::format("{} {}", operand.type.name, operand.name);
  }
}

}  // namespace

std::vector<Operand> Program::used_operands() const {
  const std::string text = body.render();
  std::vector<Operand> used = operands;
  std::erase_if(used, [&](const Operand& operand) { return !has_word(text, operand.name); });
  return used;
}

std::string Program::source() const {
  std::string parameters, names;
  for (const Operand& operand : used_operands()) {
    const char* comma = names.empty() ? "" : ", ";
    parameters += comma + declaration(operand);
    names += comma + operand.name;
  }
  std::string block = body.render();
  block.pop_back();  // Its last line break.
  std::string text =
      helpers.render() + substitute(frame, {{'P', parameters}, {'A', names}, {'B', block}}) + '\n';
  // Backwards, since a definition may name earlier ones.
  for (std::size_t k = std::size(library); k-- > 0;) {
    const auto& [name, definition] = library[k];
    if (has_word(text, name)) text.insert(0, std::string(definition) + '\n');
  }
  return text;
}

}  // namespace jitrun::test
