// Headers are drawn blindly and then simulated, and those that are not well defined are discarded.
#include "tests/random/wrapping_loop.h"

#include <fmt/format.h>

#include "tests/random/writer.h"

namespace jitrun::test {
namespace {

using Wide = __int128;

constexpr int most_iterations = 300;

Wide modulus(Type type) { return Wide{1} << (8 * type.size); }

Wide convert(Wide value, Type type) {
  value &= modulus(type) - 1;
  return type.is_signed() && value >= modulus(type) / 2 ? value - modulus(type) : value;
}

// The usual arithmetic conversions.
Type common_type(Type a, Type b) {
  if (a.size < 4) a = types::int32;
  if (b.size < 4) b = types::int32;
  if (a.size != b.size) return a.size > b.size ? a : b;
  return a.is_signed() ? b : a;
}

struct Number {
  Type type;
  Wide value;

  // Half are known only at run time, since the compiler cannot tell that n is never negative.
  std::string text(Dice& dice) const {
    const std::string literal = value < 0 && value > -1000
                                    ? std::to_string(static_cast<int>(value))
                                    : fmt::format("{}ull", static_cast<std::uint64_t>(value));
    return dice.percent(50) ? fmt::format("{}({})", type.name, literal)
                            : fmt::format("{}(n < 0 ? 1 : {})", type.name, literal);
  }
};

// Near 0, near where `index` wraps as signed or as unsigned, or a good part of the way round.
Number random_number(Dice& dice, Type index, Type type) {
  const Wide round = modulus(index);
  const Wide base = dice.pick<Wide>({0, 0, round / 2, round / 64 * dice.between(1, 63)});
  const int reach = dice.pick({3, 40});
  return {type, convert(base + dice.between(-reach, reach), type)};
}

struct Counting {
  Number first, bound, step;
  std::string_view relation;
  bool subtracts;

  bool goes_on(Wide index) const {
    const Type common = common_type(first.type, bound.type);
    const Wide a = convert(index, common), b = convert(bound.value, common);
    if (relation == "!=") return a != b;
    return a == b ? relation.ends_with('=') : (a < b) == relation.starts_with('<');
  }

  // Nothing if the loop overflows or runs too long.
  std::optional<int> iterations() const {
    const Type common = common_type(first.type, step.type);
    const Wide change = subtracts ? -convert(step.value, common) : convert(step.value, common);
    Wide index = first.value;
    for (int count = 0; count <= most_iterations; ++count) {
      if (!goes_on(index)) return count;
      const Wide next = convert(index, common) + change;
      if (common.is_signed() && next != convert(next, common)) break;
      index = convert(next, first.type);
    }
    return std::nullopt;
  }
};

}  // namespace

std::string wrapping_loop(Dice& dice) {
  const Type index = dice.percent(70) ? dice.pick(types::words) : dice.pick(types::integers);
  const auto other_type = [&] { return dice.percent(60) ? index : dice.pick(types::integers); };
  const int fewest = dice.pick({0, 2, 2, 5, 5, 5});
  for (;;) {
    const Counting loop{.first = random_number(dice, index, index),
                        .bound = random_number(dice, index, other_type()),
                        .step = random_number(dice, index, other_type()),
                        .relation = dice.pick({"<", "<=", ">", ">=", "!="}),
                        .subtracts = dice.percent(30)};
    if (loop.iterations().value_or(-1) < fewest) continue;
    const std::string first = loop.first.text(dice), bound = loop.bound.text(dice);
    return fmt::format("for ({} i = {}; i {} {}; i {}= {})", index.name, first, loop.relation,
                       bound, loop.subtracts ? '-' : '+', loop.step.text(dice));
  }
}

}  // namespace jitrun::test
