// Random nests that go across the order of some array in memory.
#include "tests/random/nest.h"

namespace jitrun::test {
namespace {

// #O is the output's element. #A has the other order in memory, and #B has either.
constexpr const char* transposing_bodies[] = {
    "#O = #A;",
    "#O = #A;",
    "#O = #A;",
    "#O = 2 * #A + #B;",
    "#O += #A;",
    "#O = #A + (i - 2 * j) % 9;",
    "if (#A > 0) #O = #B;",
    "if ((i + j) % 3 == 0) continue;\n#O = #A;",
    "const auto held = #A;\n#O = held;\n#P = held - #B;",
    "#O = i > 0 ? #U : #A;",
};

Code over_both(Nest& nest, const IndexRange& j_range, const Code& body, bool is_prange) {
  Dice& dice = nest.dice;
  const int irregular = is_prange || nest.flat_percent == 0 ? 10 : 0;
  const bool is_j_outside = !has_word(j_range.end, "i") && dice.percent(50);
  const std::string i = nest.header("i", {"0", "rows"},
                                    {is_prange && (!is_j_outside || dice.percent(60)), irregular});
  const std::string j =
      nest.header("j", j_range, {is_prange && (is_j_outside || dice.percent(60)), irregular});
  return braced(is_j_outside ? j : i, {braced(is_j_outside ? i : j, {body})});
}

// The source cuts the nest into blocks itself.
Code over_blocks(Nest& nest, const Code& body) {
  const Holes holes{{'N', {nest.dice.pick({"8", "16", "32", "50"})}}};
  return {nest.fill(R"(for (auto top : prange(0, rows, #N)) {
for (auto left : prange(0, columns, #N)) {
for (int64_t i = top; i < min(top + #N, rows); ++i) {
for (int64_t j = left; j < min(left + #N, columns); ++j) {
$0
}
}
}
})",
                    holes),
          {body}};
}

Code copy_across(Nest& nest, bool is_prange) {
  using namespace extents;
  Dice& dice = nest.dice;
  const Type type = dice.percent(70) ? nest.type : dice.pick({types::int8, types::int16});
  const bool is_batched = dice.percent(20), is_inside_out = dice.percent(50);
  const auto shape = [&](Extent first, Extent second) {
    if (!is_batched) return std::vector{first, second};
    return is_inside_out ? std::vector{first, batches, second}
                         : std::vector{batches, first, second};
  };
  const auto at = [&](const NestArray& array, const char* first, const char* second) {
    if (!is_batched) return array.at({first, second});
    return is_inside_out ? array.at({first, "batch", second}) : array.at({"batch", first, second});
  };
  if (is_batched && !is_prange) nest.flat_percent = 0;
  nest.transposed_percent = dice.pick({0, 0, 30});
  const NestArray source =
      nest.input("a", type, shape(rows, columns + dice.pick({0, 0, 1})), -40, 40);
  const Holes holes{{'A', {at(source, "i", "j")}},
                    {'U', {at(source, "i - 1", "j")}},
                    {'B',
                     {at(nest.input("b", type, shape(rows, columns), -40, 40), "i", "j"),
                      at(nest.input("b", type, shape(columns, rows), -40, 40), "j", "i")}},
                    {'O', {at(nest.output("out", type, shape(columns, rows)), "j", "i")}},
                    {'P', {at(nest.output("out", type, shape(rows, columns)), "i", "j")}}};
  const Code body = droppable(nest.fill(dice.pick(transposing_bodies), holes));
  const Code loops = is_prange && dice.percent(25)
                         ? over_blocks(nest, body)
                         : over_both(nest, {"0", "columns"}, body, is_prange);
  return is_batched ? braced(nest.header("batch", {"0", "batches"}, {is_prange}), {loops}) : loops;
}

// One triangle of a square comes from the other.
Code mirror_in_place(Nest& nest) {
  const NestArray square = nest.output("a", nest.type, {extents::rows, extents::rows}, 99);
  const Holes holes{{'A', {square.at({"i", "j"})}}, {'B', {square.at({"j", "i"})}}};
  const char* pattern = nest.dice.pick({"std::swap(#A, #B);", "#A = #B;", "#B = #A - #B;"});
  return over_both(nest, {"0", "i"}, droppable(nest.fill(pattern, holes)), /*is_prange=*/true);
}

// The two arguments are one array, so only the written order gives the right answer.
Code copy_onto_itself(Nest& nest) {
  nest.flat_percent = 0;
  const NestArray square = nest.output("a", nest.type, {extents::rows, extents::rows}, 99);
  const std::string text = square.at({"j", "i"}) + " = " + nest.alias_of(square).at({"i", "j"});
  return over_both(nest, {"0", "rows"}, droppable(text + " + 1;"), /*is_prange=*/false);
}

// Column by column, with a dependence that may forbid exchanging the loops.
Code sweep_columns(Nest& nest) {
  using namespace extents;
  nest.flat_percent = 0;
  const NestArray grid = nest.output("a", nest.type, {rows + 2, columns + 2}, 99);
  const auto [i, j] = nest.dice.pick<std::pair<const char*, const char*>>({{"i", "j"},
                                                                           {"i - 1", "j"},
                                                                           {"i + 1", "j"},
                                                                           {"i", "j - 1"},
                                                                           {"i + 1", "j - 1"},
                                                                           {"i - 1", "j + 1"}});
  const Holes holes{{'A', {grid.at({"i", "j"})}}, {'B', {grid.at({i, j})}}};
  const Code body = droppable(nest.fill("#A = wrapped<#T, 101>(#A + 2 * #B + i);", holes));
  const std::string outer = nest.header("j", {"1", "columns + 1"}, {false, 10});
  return braced(outer, {braced(nest.header("i", {"1", "rows + 1"}, {false, 10}), {body})});
}

}  // namespace

void write_transpose(Nest& nest) {
  Dice& dice = nest.dice;
  const int kind = dice.between(0, 9);
  nest.program.body.parts = {kind == 0   ? mirror_in_place(nest)
                             : kind == 1 ? copy_onto_itself(nest)
                             : kind < 4  ? sweep_columns(nest)
                                         : copy_across(nest, dice.percent(50))};
  nest.add_run({dice.between(0, 3), dice.between(0, 3), 1, 2});
  nest.add_run({dice.pick({1, 32, 64}), dice.pick({1, 32, 128}), 1, 3});
  nest.add_run({dice.between(30, 140), dice.between(30, 140), 1, 3});
  nest.add_run({dice.between(200, 400), dice.between(2, 20), 1, 2});
  if (kind == 1) return;  // It runs on one GPU thread.
  nest.add_run({dice.between(2, 20), dice.between(500, 3000), 1, 2});
  nest.add_run({dice.between(250, 700), dice.between(250, 700), 1, 1});
}

}  // namespace jitrun::test
