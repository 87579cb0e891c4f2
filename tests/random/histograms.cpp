// Random loops with atomic updates, which may or may not be gathered and applied later.
//
//   #H  a bin that any iteration may update     #E  the element type of the bins
//   #G  the same, in a second array             #v  a value from -2 to 2
//   #F  true in just one iteration              #k  a key from 0 to 999,999
//   #S  an element of the bins that is no bin   #c  a condition
//   #O  the iteration's own element             #L  a new name
//   #A  the same, through another parameter     #R  where the iteration reports a value
#include <fmt/format.h>

#include "tests/random/nest.h"

namespace jitrun::test {
namespace {

// No iteration adds more than 4 to a bin.
constexpr const char* gatherable_updates[] = {
    "atomicAdd(&#H, 1);",
    "atomicAdd(&#H, 1);",
    "atomicAdd(&#H, #E(#v));",
    "atomicSub(&#H, #E(#v));",
    "atomicMin(&#H, #E(#k));",
    "atomicMax(&#H, #E(#k));",
    "if (#c) atomicAdd(&#H, #E(#v));",
    "atomicAdd(&#H, 1);\natomicAdd(&#H, #E(#v));",
    "atomicAdd(&#H, 2);\nif (#c) atomicSub(&#H, 1);",
    "atomicMin(&#H, #E(#k));\natomicMax(&#G, #E(#k));",
    "#E* const #L = &#H;\natomicAdd(#L, 1);",
    "atomicAdd(#c ? &#H : &#G, 1);",
    "for (int #L = 0; #L < #k % 4; ++#L) atomicAdd(&#H, 1);",
    "(void)atomicAdd(&#H, 1);",
};

// The old values come in any order, but each bin hands out the same ones.
constexpr const char* updates_with_results[] = {
    "tickets += int64_t(atomicAdd(&#H, 1));",
    "if (atomicAdd(&#H, 1) == 5) ++tickets;",
    "const #E #L = atomicAdd(&#H, 1);\ntickets += #L < 9;",
    "const auto #L = [](#E* bin) { return atomicAdd(bin, 1); };\ntickets += int64_t(#L(&#H));",
};

constexpr const char* updates_with_other_uses[] = {
    "atomicAdd(&#H, #S > 1 ? 1 : 2);",
    "atomicAdd(&#H, 1);\nif (#F) #S = 77;",
    "atomicAdd(&#H, 1);\natomicMax(&#S, #E(#k));",
    "atomicMin(&#H, #E(#k));\natomicAdd(&#S, 1);",
    "atomicMax(&#H, #E(#k));\natomicMin(&#S, #E(#k % 3));",
    "atomicAdd(&#O, 2);\n#R = #O;",
    "atomicAdd(&#O, 2);\n#R = #A;",
    "#R = atomicAdd(&#O, 2);",
    "atomicAdd(&#O, 1);\n#R = atomicAdd(&#O, 2);",
    "atomicAdd(&#O, 2);\n#O = 1;",
    "#O = 3;\natomicAdd(&#O, 2);",
    "atomicAdd(&#O, 2);\n#O *= 3;",
    "atomicAdd(&#O, 3);\natomicMin(&#O, 5);",
    "atomicMax(&#O, 3);\natomicSub(&#O, 1);\natomicMax(&#O, 1);",
    "atomicAdd(&#O, 3);\natomicExch(&#O, #E(#k));",
};

class HistogramWriter {
 public:
  explicit HistogramWriter(Nest& nest) : nest_(nest), has_columns_(dice_.percent(35)) {
    if (has_columns_) shape_.push_back(extents::columns), indices_.emplace_back("j");
    keys_ = nest.input("key", types::int32, shape_, 0, 999'999).at(indices_);
    bytes_ = nest.input("byte", types::uint8, shape_, 0, dice_.pick({0, 3, 255, 255})).at(indices_);
    values_ = nest.input("value", types::int8, shape_, -2, 2).at(indices_);
  }

  void write() {
    std::vector<Code> body, after;
    const bool has_near_miss = dice_.percent(40);
    for (int left = dice_.pick({1, 1, 2, 3}); left > 0; --left) {
      body.push_back(update(has_near_miss && (left == 1 || dice_.percent(30)), after));
    }
    if (dice_.percent(15))
      body.insert(body.begin(), droppable("if (" + keys_ + " % 5 == 0) continue;"));
    if (has_columns_) {
      body = {braced(nest_.header("j", {"0", "columns"}, {dice_.percent(50), 10}), body)};
    }
    Code loop = braced(nest_.header("i", {"0", "rows"}, {true, 10}), body);
    if (dice_.percent(15))
      loop = braced("for (int pass = 0; pass < 2; ++pass)", {loop}), passes_ = 2;
    if (has_word(loop.render(), "tickets")) {
      const NestArray out = nest_.output("total", types::int64, {extents::fixed(1)});
      loop = {"int64_t tickets = 0;\n$0\n" + out.at({"0"}) + " = tickets;", {loop}};
    }
    nest_.program.body.parts = {loop, {"$*", after}};
    add_runs();
  }

 private:
  // The shape of an array of bins, and subscripts within it. Its first axis has a spare element.
  struct Bins {
    std::vector<Extent> shape;
    std::vector<std::string> subscripts;
  };

  Bins random_bins() {
    using namespace extents;
    const int count = dice_.pick({1, 2, 10, 1000, 5000, 13'000, 70'000});
    const std::vector<Bins> choices = {{{fixed(257)}, {bytes_}},
                                       {{fixed(257)}, {bytes_}},
                                       {{fixed(count + 1)}, {fmt::format("#k % {}", count)}},
                                       {{depth + 1}, {"#k % depth"}},
                                       {{depth + 1}, {"#k % depth"}},
                                       {{depth + 1}, {"i * int64_t(depth) / rows"}},
                                       {{fixed(2)}, {"0"}},
                                       {{fixed(17), fixed(19)}, {bytes_ + " / 16", "#k % 19"}},
                                       {{depth + 1, fixed(3)}, {"#k % depth", bytes_ + " % 3"}},
                                       has_columns_
                                           ? Bins{{fixed(12), columns}, {"i * 7 % 11", "j"}}
                                           : Bins{{fixed(4), depth}, {"i % 3", "#k % depth"}}};
    return dice_.pick(choices);
  }

  Code update(bool is_near_miss, std::vector<Code>& after) {
    const Type type = dice_.pick({types::int32, types::int32, types::uint32, types::int64,
                                  types::uint64, types::float32, types::float32, types::float64});
    const bool uses_result = is_near_miss && dice_.percent(30);
    const std::string pattern = uses_result    ? dice_.pick(updates_with_results)
                                : is_near_miss ? dice_.pick(updates_with_other_uses)
                                               : dice_.pick(gatherable_updates);
    const bool finds_extremes = has_word(pattern, "atomicMin") || has_word(pattern, "atomicMax");
    const Bins bins = random_bins();
    const NestArray first = nest_.output("bins", type, bins.shape, finds_extremes ? 999'999 : 4),
                    second = nest_.output("bins", type, bins.shape),
                    own = nest_.output("own", type, shape_);
    std::vector<std::string> spare(bins.shape.size(), "0");
    spare[0] = text_of(bins.shape[0] + -1);
    Holes holes{{'E', {type.name}},
                {'H', {first.at(bins.subscripts)}},
                {'G', {second.at(bins.subscripts)}},
                {'S', {first.at(spare)}},
                {'O', {own.at(indices_)}},
                {'A', {nest_.alias_of(own).at(indices_)}},
                {'R', {nest_.output("out", type, shape_).at(indices_)}},
                {'F', {has_columns_ ? "i == 0 && j == 0" : "i == 0"}},
                {'L', {nest_.fresh_name("s")}},
                {'v', {values_}},
                {'k', {keys_, keys_, '(' + keys_ + " / 7)"}},
                {'c', {"#v > 0", "#k % 64 == 0", "i % 3 != 0"}}};
    has_large_outputs_ |= pattern.find("#O") != std::string::npos;
    if (pattern.find("#H") != std::string::npos && bins.shape.size() == 1 && dice_.percent(30)) {
      after.push_back(reader_of(first, type));
    }
    Code code = droppable(nest_.fill(pattern, holes));
    if (uses_result || dice_.percent(70)) return code;
    return nest_.call_of("", {code}, {{"int64_t", "i"}, {"int64_t", "j"}});
  }

  // Code after the loop must see every update.
  Code reader_of(const NestArray& bins, Type type) {
    const NestArray copy = nest_.output("copy", type, bins.extents);
    if (dice_.percent(50))
      return droppable(fmt::format("{} = {};", copy.at({"0"}), bins.at({"0"})));
    return droppable(fmt::format("for (auto b : prange({})) {} = {};", text_of(bins.extents[0]),
                                 copy.at({"b"}), bins.at({"b"})));
  }

  void add_run(int count, int bins) {
    const int columns = has_columns_ ? dice_.pick({1, 3, 33, 130, 1001}) : 1;
    nest_.add_run({(count + columns - 1) / columns, columns, bins});
  }

  void add_runs() {
    add_run(dice_.between(0, 3), 5);
    add_run(dice_.between(30, 900), dice_.pick({1, 7, 300, 100'000}));
    add_run(dice_.between(5000, 60'000), dice_.pick({2, 64, 1025, 12'289, 300'000}));
    const int most = has_large_outputs_ || dice_.percent(70) ? 400'000 : 3'000'000 / passes_;
    add_run(dice_.between(most / 3, most), dice_.pick({1, 16, 256, 4097, 50'000}));
  }

  Nest& nest_;
  Dice& dice_ = nest_.dice;
  bool has_columns_, has_large_outputs_ = false;
  int passes_ = 1;
  std::vector<Extent> shape_{extents::rows};
  std::vector<std::string> indices_{"i"};
  std::string keys_, bytes_, values_;  // The iteration's element of each.
};

}  // namespace

void write_histogram(Nest& nest) { HistogramWriter(nest).write(); }

}  // namespace jitrun::test
