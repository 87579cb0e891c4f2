#include "tests/random/reductions.h"

#include <fmt/format.h>

namespace jitrun::test {
namespace {

using fmt::format;

// The first turns -0.0 into 0.0, since either may come out of a tie between them.
constexpr const char* maybe_nan[] = {"($T == 0 ? @T(0) : $0)", "($B ? @T(NAN) : @T($I))",
                                     "(k % 16 == $C ? @T(NAN) : @T(int8_t($I)))"};

// Whether to write what a prange would refuse.
bool breaks_rules(Outline& outline, int percent) {
  return !outline.is_prange && outline.risks(Hazard::reductions, percent);
}

// std::min and std::max give their first argument if either is a NaN. So with the accumulator
// second, a NaN discards all that came before it.
Rule floating_extremum(Dice& dice, bool may_be_serial) {
  const std::string function = dice.pick({"std::", "std::", "std::", "f", ""});
  const bool is_second = (may_be_serial || function != "std::") && dice.percent(50);
  const std::string value = dice.pick(maybe_nan);
  const std::string arguments = is_second ? value + ", #L" : "#L, " + value;
  return {format("#L = {}{}({});", function, dice.pick({"min", "max"}), arguments),
          dice.pick({types::float32, types::float64})};
}

// In each, the order of the iterations matters, or might seem to.
Rule ordered_update(Dice& dice) {
  const Type wraps = dice.pick({types::uint8, types::uint32, types::uint64});
  const Type narrow = dice.pick({types::int8, types::uint8, types::int16});
  return dice.pick<Rule>({{"#L = $T - #L;", wraps},
                          {"#L = #L * 3 + $T;", wraps},
                          {"#L += #L ^ $T;", wraps},
                          {"if ($B) #L += $T; else #L ^= $T;", wraps},
                          {"if ($B) #L = $T;", wraps},
                          {"#L = min(#L, int32_t($I));", narrow},
                          {"#L = max(#L, uint32_t($I));", types::int32},
                          {"#L += 0.5 * int8_t($I);", types::int64},
                          {"#L += int8_t($I);", types::boolean}});
}

Rule random_update(Outline& outline) {
  Dice& dice = outline.dice;
  if (dice.percent(30))
    return floating_extremum(dice, /*may_be_serial=*/breaks_rules(outline, 100));
  if (breaks_rules(outline, 20)) return ordered_update(dice);
  if (dice.percent(60)) return exact_update(dice);
  const Type wraps = dice.pick({types::uint16, types::uint32, types::uint64});
  const Type any = dice.pick(types::integers);
  return dice.pick<Rule>({{"#L = #L + $T;", wraps},
                          {"#L = #L - $T;", wraps},
                          {"#L = std::min(#L, $T);", any},
                          {"#L = std::max($T, #L);", any}});
}

// The update of an element of `array`, with a subscript that in a plain loop may have an effect.
std::string update_of_element(Outline& outline, const std::string& array, const Rule& update) {
  Dice& dice = outline.dice;
  const auto of = [&](const std::string& subscript) {
    return substitute(update.pattern, {{'L', format("{}[{} & 3]", array, subscript)}});
  };
  // Two effects within one operand of `=` would be unsequenced.
  const bool has_one_on_each_side = !update.pattern.starts_with("if");
  if (!has_one_on_each_side || !breaks_rules(outline, 70))
    return of(dice.pick({"k", "k / 3", "1"}));
  const std::string next = outline.writer.fresh_name("next");
  const std::string subscript = substitute(dice.pick({"#L++", "++#L", "(#L += 3)"}), {{'L', next}});
  if (dice.percent(75)) return format("{{\nint {} = k;\n{}\n}}", next, of(subscript));
  outline.prepare(format("int {} = 0;", next));
  return of(subscript);
}

}  // namespace

Rule exact_update(Dice& dice) {
  const Type wraps = dice.pick({types::uint8, types::uint32, types::uint64});
  const Type bits = dice.pick(types::integers), any = dice.pick(types::numbers);
  return dice.pick<Rule>({{"#L += $T;", wraps},
                          {"#L -= $t;", wraps},
                          {"#L *= $T | 1;", wraps},
                          {"++#L;", types::int32},
                          {"#L += int8_t($I);", types::int64},
                          {"#L += int8_t($I);", types::float64},
                          {"#L += $B;", types::float32},
                          {"#L ^= $T;", bits},
                          {"#L |= $T & $T & $T;", bits},
                          {"#L = min(#L, @T($I));", any},
                          {"#L = max(#L, @T($I));", any}});
}

void add_accumulator(Outline& outline, Indirection& indirection) {
  Dice& dice = outline.dice;
  const Rule update = random_update(outline);
  const Type type = *update.type;
  const std::string name = outline.writer.fresh_name("total");
  if (dice.percent(25)) {
    outline.prepare(format("@T {}[4] = {{1, 0, 1}};", name), type);
    outline.required.push_back({update_of_element(outline, name, update), type});
    for (int k = 0; k < 4; ++k) outline.report(format("{}[{}]", name, k), type);
    return;
  }

  std::string place = name;
  if (breaks_rules(outline, 20)) {
    place = indirection.variable(type.name, format("{}($C)", type.name));
  } else if (dice.percent(20)) {
    outline.prepare(format("Pair<@T> {}{{1, @T($C)}};", name), type);
    place += ".second";
  } else {
    outline.prepare(format("@T {} = $C;", name), type);
    // Naming its type is no use of its value.
    if (type != types::boolean && outline.risks(Hazard::surroundings, 40)) {
      const char* cast =
          dice.pick({"decltype(#L)(int8_t($I))", "@T(TypeCode<decltype(#L)>::value)"});
      outline.scope.values.insert(outline.scope.values.end(), 2,
                                  {substitute(cast, {{'L', name}}), type});
    }
  }
  outline.report(place, type);
  const auto some_name = [&] {
    return breaks_rules(outline, 15) ? indirection.alias(type.name, place) : place;
  };
  outline.required.push_back({substitute(update.pattern, {{'L', some_name()}}), type});
  // Reading it elsewhere makes a scan of it. Integers only, lest a floating sum become inexact.
  if (type.is_integer() && breaks_rules(outline, 15))
    outline.scope.values.push_back({some_name(), type});
}

void add_hidden_effect(Outline& outline) {
  struct Trigger {
    const char* global;
    const char* statement;
  };
  constexpr Trigger triggers[] = {
      {"", "record#N($I);"},
      {"", "(*&record#N)($I);"},
      {"void leave#N(int64_t* x) { record#N(*x); }",
       "{\n__attribute__((cleanup(leave#N))) int64_t x#N = $I;\n}"},
      {"struct Scoped#N { int64_t x; ~Scoped#N() { record#N(x); } };", "Scoped#N{int64_t($I)};"},
      {"struct Scoped#N { int64_t x; ~Scoped#N() { record#N(x); } };",
       "{\nBox<Scoped#N> x#N[1] = {{{int64_t($I)}}};\n}"},
      {"struct Member#N { int64_t x; int y = record#N(x); };", "Member#N{int64_t($I)};"},
      {"int defaulted#N(int x = record#N(1)) { return x; }", "defaulted#N();"},
      {"struct Converts#N { int64_t x; operator bool() const { return record#N(x); } };",
       "if (Converts#N{k}) {}"},
  };
  Dice& dice = outline.dice;
  const std::string number = outline.writer.fresh_name("");
  const char* storage = dice.pick({"static", "thread_local"});
  const auto fill = [&](const char* pattern) {
    return substitute(pattern, {{'N', number}, {'S', storage}});
  };
  outline.define(
      fill(dice.pick({"#S unsigned trace#N;\n"
                      "int record#N(int64_t x) { return trace#N = trace#N * 3 + x; }",
                      "int record#N(int64_t x) {\n#S unsigned trace;\n"
                      "return trace = trace * 3 + x;\n}"})));
  const Trigger trigger = dice.pick(triggers);
  outline.define(fill(trigger.global));
  outline.required.push_back({fill(trigger.statement)});
  outline.report(fill("record#N(0)"), types::int32);
}

}  // namespace jitrun::test
