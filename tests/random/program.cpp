#include "tests/random/program.h"

#include <fmt/format.h>
#include <cctype>

namespace jitrun::test {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (std::isalnum(text[at - 1]) == 0 && std::isalnum(text[at + word.size()]) == 0) return true;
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
  std::string parameters;
  for (const Operand& operand : used_operands()) {
    parameters += (parameters.empty() ? "" : ", ") + declaration(operand);
  }
  return fmt::format("{}{} void run({}) {}", helpers.render(), is_kernel ? "__global__" : "[[jit]]",
                     parameters, body.render());
}

}  // namespace jitrun::test
