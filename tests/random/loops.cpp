// Random functions with one parallel loop.
#include <fmt/format.h>

#include "tests/random/draft.h"
#include "tests/random/reductions.h"

namespace jitrun::test {
namespace {

using fmt::format;

// Each declares k. `from` and `start` lie near the limits of their types as often as not.
constexpr const char* headers[] = {
    "for (auto k : prange(n)) {",
    "for (auto k : prange(n)) {",
    "for (int k : prange(n)) {",
    "for (uint32_t k : prange(n)) {",
    "for (auto k : prange(n - 1, -1, -1)) {",
    "for (auto i : prange(from, from + n)) {\nconst int64_t k = i - from;",
    "for (auto i : prange(start, start + n)) {\nconst int k = i - start;",
    "for (auto i : prange(from, from + 3 * n - 1, 3)) {\nconst int64_t k = (i - from) / 3;",
    "for (auto i : prange(0, -n * columns, -columns)) {\nconst int k = -i / columns;",
    R"(for (auto i : prange(n / columns)) for (auto j : prange(columns)) {
const int64_t k = i * columns + j;)",
    R"(for (int i : prange(n / columns)) for (int j : prange(columns)) {
const int k = j * (n / columns) + i;)",
    "for (int k = 0; k < n; ++k) {",
};

// Divisions that would trap if an inactive lane made them, and builtins that only the CPU has.
void add_rare_values(Draft& draft) {
  std::vector patterns = {"@T($T != 0 && $0 != @T(-1) ? $T / $0 : 0)",
                          "@T($T != 0 && $0 != @T(-1) ? $T % $0 : 0)",
                          "@T($t != 0 && $0 != @T(-1) ? $T / $0 : 0)"};
  if (draft.program.target != Target::cuda) {
    patterns.insert(patterns.end(),
                    {"@T(__builtin_popcountll($I))", "@T($T ? __builtin_ctzll($0) : 64)",
                     "@T(__int128(int64_t($I)) * int64_t($I) >> 64)"});
  }
  for (const char* pattern : patterns) {
    if (draft.dice.percent(20)) {
      draft.scope.values.push_back({pattern, draft.dice.pick(types::integers), true});
    }
  }
}

void add_reduction(Draft& draft, std::vector<Code>& before, std::vector<Code>& after) {
  const Rule update = exact_update(draft.dice);
  const std::string name = draft.writer.fresh_name("total");
  const std::string result =
      draft.add_array("result", {.type = *update.type, .is_written = true, .length = 4});
  const auto add = [&](const std::string& declaration, const std::string& place,
                       const std::string& store) {
    before.push_back(draft.writer.statement({declaration, update.type}, {}));
    const std::string statement = substitute(update.pattern, {{'L', place}});
    draft.scope.actions.push_back({statement, update.type});
    after.push_back(draft.writer.statement({store}, {}));
  };
  if (draft.dice.percent(25) && update.pattern.find("#L = ") == std::string::npos) {
    add(format("@T {}[4] = {{1, 2, 3}};", name), name + draft.dice.pick({"[$I & 3]", "[$i & 3]"}),
        format("for (int j = 0; j < 4; ++j) {}[j] = {}[j];", result, name));
  } else if (draft.dice.percent(15)) {
    add(format("struct {{ char other; @T part; }} {}{{1, $C}};", name), name + ".part",
        format("{}[0] = {}.part;", result, name));
  } else {
    add(format("@T {} = $C;", name), name, format("{}[0] = {};", result, name));
  }
}

}  // namespace

Program random_loop(std::uint64_t seed, Target target) {
  Draft draft(seed, target, /*is_kernel=*/false);
  Dice& dice = draft.dice;
  Program& program = draft.program;
  program.operands.push_back({"from", types::int32});
  program.operands.push_back({"start", types::uint32});
  add_rare_values(draft);
  draft.scope.jumps.push_back({"continue;"});

  Code before{"$*"}, after{"$*"};
  for (int count = dice.pick({0, 0, 1, 1, 3}); count > 0; --count) {
    add_reduction(draft, before.parts, after.parts);
  }
  const std::string header = dice.pick(headers);
  program.has_only_plain_loops = header.find("prange") == std::string::npos;
  if (header.find("auto i") != std::string::npos) {
    draft.scope.values.push_back({"i", types::int64});
  }
  const Code loop{header + "\n$*}", draft.body(dice.pick({2, 2, 3, 3, 3, 4, 6, 6, 6, 10, 10, 20}))};
  program.body = {"{\n$*}", {before, loop, after}};

  for (const int count : {1, 3, 8, 15, 16, 17, 33, 64}) program.shapes.push_back({1, count});
  program.shapes.insert(program.shapes.end(), {{0, 5}, {31, 1}, {5, 13}, {3, 32}, {7, 67}});
  if (target != Target::cpu) program.shapes.push_back({61, 67});  // Enough for several threads.
  return program;
}

}  // namespace jitrun::test
