#include "tests/random/outline.h"

#include <fmt/format.h>

namespace jitrun::test {

Outline::Outline(std::uint64_t seed, Target target, bool is_prange)
    : is_prange(is_prange),
      program{.seed = seed, .target = target, .has_only_plain_loops = !is_prange},
      writer(seed) {
  using Contents = Operand::Contents;
  program.operands = {{.name = "n", .type = types::int64, .contents = Contents::count},
                      {.name = "columns", .type = types::int32, .contents = Contents::columns}};
  for (const Type type : {dice.pick(types::integers), dice.pick(types::numbers)}) {
    outer.values.push_back({add_operand("u", {.type = type}), type, true});
  }
  scope = outer;
  scope.values.push_back({"k", types::int64});
  if (is_prange) hazards_.insert(Hazard::surroundings);
  for (int left = dice.pick({1, 1, 1, 1, 2, 2, 2, 3, 7}); left > 0; --left) {
    hazards_.insert(static_cast<Hazard>(dice.between(0, static_cast<int>(Hazard::count) - 1)));
  }
}

bool Outline::risks(Hazard hazard, int percent) {
  return hazards_.contains(hazard) && dice.percent(percent);
}

std::string Outline::add_operand(const char* stem, Operand operand) {
  operand.name = writer.fresh_name(stem);
  return program.operands.emplace_back(operand).name;
}

void Outline::prepare(const std::string& pattern, Type type) {
  before.push_back(writer.statement({pattern, type}, outer));
}

void Outline::report(const std::string& value, Type type) {
  const std::string result = add_operand(
      "result", {.type = type, .form = Operand::Form::pointer, .is_written = true, .length = 1});
  after.push_back(writer.statement({fmt::format("{}[0] = {};", result, value), type}, outer));
}

void Outline::define(const std::string& text) {
  program.helpers.parts.push_back({text, {}, Code::Role::statement});
}

}  // namespace jitrun::test
