#include "tests/random/program.h"

#include <fmt/format.h>

#include "tests/random/library.h"

namespace jitrun::test {

std::string Operand::parameter_type() const {
  const std::string element = (is_written ? "" : "const ") + std::string(type.name);
  switch (form) {
    case Form::pointer: return element + '*';
    case Form::ndarray: return fmt::format("ndarray<{}>", element);
    case Form::matrix: return fmt::format("ndarray<{}, 2>", element);
    case Form::cube: return fmt::format("ndarray<{}, 3>", element);
    default: return type.name;
  }
}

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
    parameters += comma + operand.parameter_type() + ' ' + operand.name;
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
