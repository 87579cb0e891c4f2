#include "tests/random/writer.h"

#include <cctype>

#include "tests/random/patterns.h"

namespace jitrun::test {
namespace {

using Role = Code::Role;

constexpr int deepest_nesting = 4;

bool has_holes(const Rule& rule) { return rule.pattern.find('$') != std::string::npos; }

}  // namespace

Code Writer::fixed(const Rule& rule, const Scope& scope) {
  // The type of a variable, so that $V has something to choose from.
  const Type type = rule.type                 ? *rule.type
                    : scope.variables.empty() ? types::int32
                                              : *dice.pick(scope.variables).type;
  return expand(rule.pattern, type, {scope, dice.pick({1, 1, 2, 2, 2, 3})});
}

Code Writer::statement(const Rule& rule, const Scope& scope) {
  Code code = fixed(rule, scope);
  code.role = Role::statement;
  return code;
}

void Writer::add_statements(std::vector<Code>& list, int count, const Scope& scope) {
  for (statements_left_ = count; statements_left_ > 0;) list.push_back(random_statement(scope));
}

Code Writer::expand(std::string_view pattern, Type type, const Context& context) {
  const Type other = dice.pick(types::numbers);
  const std::string number = fresh_name("");
  Code code;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] == '$' && std::isalpha(pattern[k + 1]) != 0) {
      code.text += '$' + std::to_string(code.parts.size());
      code.parts.push_back(fill(pattern[++k], type, other, number, context));
    } else if (pattern[k] != '@') {
      code.text += pattern[k];
    } else {
      switch (pattern[++k]) {
        case 'T': code.text += type.name; break;
        case 'X': code.text += other.name; break;
        case 'U': code.text += type.size == 8 ? "uint64_t" : "uint32_t"; break;
        case 'W': code.text += type.size == 8 ? "63" : "31"; break;
        case 'M': code.text += context.scope.mask; break;
        default: code.text += number;
      }
    }
  }
  return code;
}

Code Writer::fill(char hole, Type type, Type other, const std::string& number, Context context) {
  context.is_uniform |= std::islower(hole) != 0;
  switch (std::toupper(hole)) {
    case 'T': return value(type, context);
    case 'X': return value(other, context);
    case 'B': return value(types::boolean, context);
    case 'I': return value(dice.pick(types::integers), context);
    case 'F': return value(dice.pick({types::float32, types::float64}), context);
    case 'C': return {std::to_string(dice.between(1, 9))};
    case 'V': return variable(type, context);
    case 'L':
      if (context.is_uniform) return value(types::uint8, context);
      return expand(dice.pick(patterns::indices), type, {context.scope, 0});
    default: return block(hole, number, context.scope);
  }
}

Code Writer::value(Type type, Context context) {
  const int depth = context.depth--;
  Code code;
  if (type == types::boolean) {
    code = expand(depth > 0 ? dice.pick(patterns::booleans) : "(($I & 2) != 0)", type, context);
  } else if (depth <= 0 || dice.percent(35)) {
    code = leaf(type, context);
  } else {
    code = expand(type.is_floating() ? dice.pick(patterns::floats) : dice.pick(patterns::integers),
                  type, context);
  }
  code.role = Role::value;
  code.type = type;
  return code;
}

Code Writer::leaf(Type type, const Context& context) {
  std::vector<const Rule*> usable;
  for (const Rule& rule : context.scope.values) {
    if (context.is_uniform && !rule.is_uniform) continue;
    if (context.depth < -1 && has_holes(rule)) continue;
    if (rule.type->is_floating() && !type.is_floating()) continue;
    const int weight = (*rule.type == type ? 3 : 1) * (rule.is_uniform ? 1 : 2);
    usable.insert(usable.end(), weight, &rule);
  }
  if (usable.empty() || dice.percent(10)) return {constant(type)};
  const Rule& rule = *dice.pick(usable);
  Code code = expand(rule.pattern, *rule.type, context);
  if (*rule.type != type) code.text = type.name + ('(' + code.text + ')');
  return code;
}

std::string Writer::constant(Type type) {
  const std::string number =
      dice.percent(60) ? std::to_string(dice.between(-3, 12))
      : type.is_floating()
          ? dice.pick({"0.1", "-0.0", "2.5", "1e30", "1e-40", "INFINITY"})
          : dice.pick({"127", "255", "32768", "0x7fffffff", "0xfffffffb", "0x8000000000000000"});
  return type.name + ('(' + number + ')');
}

Code Writer::variable(Type type, const Context& context) {
  std::vector<const Rule*> usable;
  for (const Rule& rule : context.scope.variables) {
    if (*rule.type == type) usable.push_back(&rule);
  }
  return expand(dice.pick(usable)->pattern, type, {context.scope, 1});
}

Code Writer::block(char hole, const std::string& number, Scope scope) {
  const auto is = [&](std::string_view holes) { return holes.find(hole) != std::string::npos; };
  ++scope.nesting;
  if (!is("PQ")) scope.collectives.clear();
  if (is("RGQ")) scope.values.insert(scope.values.end(), 3, {"j" + number, types::int32, true});
  if (is("RGK")) scope.jumps.push_back({"break;"});
  if (is("RG")) scope.jumps.push_back({"continue;"});
  if (is("G")) scope.jumps.push_back({"goto done" + number + ";"});
  if (is("Q")) scope.collectives.push_back({dice.pick({"if ($b) break;", "if ($b) continue;"})});
  if (is("M")) {
    scope.collectives = warp_rules_;
    scope.mask = "m" + number;
    scope.jumps.clear();
  }

  Code code{.text = "{\n$*}", .role = is("SP") ? Role::block : Role::fixed};
  int count = is("SK") ? dice.between(1, 2) : dice.between(1, 4);
  do {
    code.parts.push_back(random_statement(scope));
  } while (--count > 0 && statements_left_ > 0);
  if (is("S") && !scope.jumps.empty() && dice.percent(15)) {
    code.parts.push_back(statement(dice.pick(scope.jumps), scope));
  }
  return code;
}

Code Writer::random_statement(const Scope& scope) {
  const bool may_nest = --statements_left_ > 0 && scope.nesting < deepest_nesting;
  const auto rule = [&]() -> Rule {
    if (!scope.collectives.empty() && scope.nesting <= deepest_nesting && dice.percent(60)) {
      return dice.pick(scope.collectives);
    }
    if (may_nest && dice.percent(25)) return {dice.pick(patterns::branches)};
    if (may_nest && dice.percent(30)) {
      return {dice.percent(2) ? patterns::irreducible_loop : dice.pick(patterns::loops)};
    }
    if (!scope.jumps.empty() && dice.percent(scope.nesting > 0 ? 25 : 8)) {
      return {"if ($B) " + dice.pick(scope.jumps).pattern};
    }
    if (!scope.actions.empty() && dice.percent(35)) return dice.pick(scope.actions);
    return {dice.pick(patterns::assignments)};
  };
  return statement(rule(), scope);
}

}  // namespace jitrun::test
